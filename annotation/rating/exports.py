"""A rating study's design as a download."""

from django.http import HttpResponseBase

from annotation.models import Study
from d2s_eval.design.files import to_toml
from d2s_eval.design.protocol import Design
from d2s_eval.web.downloads import attachment


def download_design(study: Study) -> HttpResponseBase:
    return attachment([to_toml(study.design_as(Design)).encode()], f"{study}.toml", "application/toml")

"""Pre-registering a study, and showing later which design it opened with."""

from django.db.models import QuerySet
from rest_framework import serializers

from analysis.models import Preregistration
from analysis.publishing.preregistration import Standing, preregister, standing_of
from annotation.rating.lookups import get_rating_study
from d2s_eval.api.inputs import Input, OptionalText
from d2s_eval.api.routes import Routes
from d2s_eval.web.pages import ResearcherRequest

api = Routes("Results")


class PreregistrationSerializer(serializers.ModelSerializer[Preregistration]):
    text = serializers.CharField(help_text="The document to deposit, in Markdown.")

    class Meta:
        model = Preregistration
        fields = ["id", "sha256", "created_at", "text"]


class HashQuery(Input):
    sha256 = OptionalText(
        max_length=100, help_text="A registered hash. The status is 400 if the design has another."
    )


class StandingSerializer(serializers.Serializer[Standing]):
    sha256 = serializers.CharField(help_text="The hash of `design_toml`.")
    design_toml = serializers.CharField()
    is_open = serializers.BooleanField(help_text="True once opening has frozen the design.")
    registered = serializers.CharField(
        source="latest.sha256", allow_null=True, help_text="The hash in the last pre-registration."
    )
    changes = serializers.ListField(child=serializers.CharField(), help_text="What differs from that one.")


@api.get("studies/<slug:name>/preregistrations/", lists=PreregistrationSerializer)
def list_preregistrations(request: ResearcherRequest, name: str) -> QuerySet[Preregistration]:
    return get_rating_study(request, name).preregistrations.all()


@api.post("studies/<slug:name>/preregistrations/", returns=PreregistrationSerializer)
def preregister_study(request: ResearcherRequest, name: str) -> Preregistration:
    """Record the design of a study that has not opened. While nothing changes, this gives the same record."""
    return preregister(get_rating_study(request, name), by=request.user)


@api.get("studies/<slug:name>/design/hash/", takes=HashQuery, returns=StandingSerializer)
def read_design_hash(request: ResearcherRequest, name: str, sha256: str) -> Standing:
    """Get the hash of a study's design, and how the design differs from its last pre-registration."""
    standing = standing_of(get_rating_study(request, name))
    if sha256:
        standing.verify(sha256)
    return standing


urlpatterns = api.urlpatterns()

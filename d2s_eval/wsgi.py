import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "d2s_eval.settings")
application = get_wsgi_application()
import_module(settings.ROOT_URLCONF)  # Load the views now, so that no rater waits for them.

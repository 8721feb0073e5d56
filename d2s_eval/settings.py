"""Every setting. With none given, the server is private and keeps all its state in one folder."""

import gc
import re
import sqlite3
from datetime import timedelta
from importlib.metadata import version
from importlib.util import find_spec
from ipaddress import ip_network
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONE, SELF
from django.conf.locale import LANG_INFO
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from d2s_eval import languages
from d2s_eval.languages import ENGLISH
from d2s_eval.storage.data_folder import make_folder, stored_key
from d2s_eval.web.addresses import checked_public_url

django_stubs_ext.monkeypatch()  # This lets annotations such as `ModelForm[User]` be evaluated.
# By default the collector runs again and again while large libraries load, which slows a start by a sixth.
gc.set_threshold(50_000)
env = environ.Env()

# Folders

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and fixtures/ inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = Path(env.str("D2S_DATA_DIR", "") or user_data_path("d2s-eval")).expanduser().resolve()
make_folder(DATA_DIR)
MODEL_CACHE_DIR = DATA_DIR / "models"


def _server_url(name: str, *schemes: str) -> str:
    """Read a server's URL. A mistyped one would be taken for another kind, or be printed with its password."""
    url = env.str(name, "")
    shape = rf"({'|'.join(schemes)})://([^/@#]*@)?[^/@#]*(/[^@]*)?"
    if url and not re.fullmatch(shape, url):
        raise ImproperlyConfigured(
            f"{name} must look like {schemes[0]}://USER:PASSWORD@HOST:PORT/NAME. "
            "In a password, write / as %2F, @ as %40 and # as %23."
        )
    return str(url)


_database_url = _server_url("DATABASE_URL", "postgres", "postgresql", "psql", "pgsql", "sqlite")
_redis_url = _server_url("REDIS_URL", "redis", "rediss", r"redis\+socket")
# With both, any number of processes work together, each perhaps on a machine and a data folder of its own.
SCALED_OUT = bool(_database_url and _redis_url)


def _stored_secret_key() -> str:
    if SCALED_OUT:
        raise ImproperlyConfigured(
            "With DATABASE_URL and REDIS_URL, every process needs the same SECRET_KEY. "
            "Make one with: openssl rand -base64 48"
        )
    return stored_key(DATA_DIR)


# Security

DEBUG = env.bool("D2S_DEBUG", False)
SECRET_KEY = env.str("SECRET_KEY", "") or _stored_secret_key()
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]

PUBLIC_URL = checked_public_url(env.str("D2S_PUBLIC_URL", ""))
if PUBLIC_URL:
    ALLOWED_HOSTS.append(str(urlsplit(PUBLIC_URL).hostname))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")  # A client that lies exposes only itself.
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^health/$"]
    SECURE_HSTS_SECONDS = env.int("D2S_HSTS_SECONDS", 24 * 60 * 60)  # A mistake then passes in a day.
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

try:
    TRUSTED_PROXIES = [ip_network(each.strip()) for each in env.list("D2S_TRUSTED_PROXIES", default=[])]
except ValueError as error:
    raise ImproperlyConfigured(f"D2S_TRUSTED_PROXIES: {error}") from None

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "object-src": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5_000

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{rule}Validator"}
    for rule in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "/"

# Lockouts are keyed on the pair, so that one person's typos never lock out a lab behind one address.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_FORM_FIELD = "username"
AXES_USERNAME_CALLABLE = "d2s_eval.accounts.access.account_tried"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"

SENDS_EMAIL = bool(env.str("EMAIL_URL", ""))
if SENDS_EMAIL:
    vars().update(env.email_url("EMAIL_URL"))
    DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM")
    EMAIL_TIMEOUT = 30

# Data

if _database_url:
    DATABASES = {"default": env.db_url("DATABASE_URL")}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "d2s.sqlite3"}}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["ENGINE"] = "d2s_eval.storage.sqlite3"
    # Older releases can lose a commit in WAL mode, when a write meets a checkpoint.
    _sqlite = sqlite3.sqlite_version_info
    _wal_is_safe = _sqlite >= (3, 51, 3) or (3, 50, 7) <= _sqlite < (3, 51) or (3, 44, 6) <= _sqlite < (3, 45)
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": (
            f"PRAGMA journal_mode={'WAL' if _wal_is_safe else 'TRUNCATE'};"
            "PRAGMA synchronous=FULL;"
            "PRAGMA fullfsync=ON;"  # On macOS, a plain fsync leaves the data in the drive's cache.
            "PRAGMA secure_delete=ON;"  # A withdrawn rater's answers must leave the file too.
        ),
    }
    # The tests' database is a file, so that threads can share it.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
else:
    # Without these, a host that has vanished is waited for until the kernel gives up.
    _patience = {"connect_timeout": 5, "keepalives_idle": 30, "tcp_user_timeout": 30_000}
    DATABASES["default"]["OPTIONS"] = _patience | DATABASES["default"].get("OPTIONS", {})

STORAGES: dict[str, dict[str, object]] = {
    "default": {"BACKEND": "d2s_eval.storage.files.DatabaseStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := env.str("D2S_S3_BUCKET", ""):  # boto3 reads the endpoint and the keys from its own variables.
    if not find_spec("storages"):
        raise ImproperlyConfigured(
            'D2S_S3_BUCKET needs an extra. In the project\'s folder: pip install ".[s3]"'
        )
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {"bucket_name": _bucket, "file_overwrite": False},
    }

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
# A design names its raters' language. There is no LocaleMiddleware, so researchers' pages stay English.
LANGUAGE_CODE = ENGLISH
LOCALE_PATHS = [languages.LOCALE_DIR]
LANGUAGES = [(code, LANG_INFO[code]["name"]) for code in languages.LANGUAGES]

# Prolific

PROLIFIC_TOKEN = env.str("D2S_PROLIFIC_TOKEN", "").strip()
if not (PROLIFIC_TOKEN.isascii() and PROLIFIC_TOKEN.isprintable()):
    raise ImproperlyConfigured("D2S_PROLIFIC_TOKEN has a character that no token has.")
# The token spends the operator's money, so only these workspaces may use it.
PROLIFIC_WORKSPACES = [name.strip() for name in env.list("D2S_PROLIFIC_WORKSPACES", default=["default"])]
_prolific_url = env.str("D2S_PROLIFIC_URL", "").rstrip("/")  # A stand-in, for trying things out.
if _prolific_url and not re.fullmatch(r"https://[^/]+|http://(127\.0\.0\.1|localhost)(:\d+)?", _prolific_url):
    raise ImproperlyConfigured("D2S_PROLIFIC_URL must look like https://HOST, or http://127.0.0.1:PORT.")
PROLIFIC_URL = _prolific_url or "https://api.prolific.com"
PROLIFIC_APP_URL = _prolific_url or "https://app.prolific.com"

# Jobs

# A worker that has been silent for this long is taken for dead.
JOB_LEASE = timedelta(seconds=env.int("D2S_LEASE_SECONDS", 20))
if JOB_LEASE.total_seconds() < 5:
    raise ImproperlyConfigured("D2S_LEASE_SECONDS must be 5 or more, or a busy worker would lose its job.")

if _redis_url:
    CELERY_BROKER_URL = _redis_url
    if _redis_url.startswith("rediss:"):  # By itself, kombu takes any certificate.
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "socket_connect_timeout": 5,
        "socket_timeout": 30,
        "socket_keepalive": True,
        # Jobs are sent again from the database. An acknowledgement that Redis missed would block the worker for ever.
        "ack_emulation": False,
    }
    SENDING_OPTIONS = {"socket_connect_timeout": 0.3, "socket_timeout": 0.3, "max_retries": 0}
else:
    CELERY_BROKER_URL = f"sqlite:///{DATA_DIR / 'broker.sqlite3'}"
    CELERY_BROKER_TRANSPORT = "d2s_eval.jobs.broker:Transport"
    SENDING_OPTIONS = {}
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # The sweeper resends; a request must not wait for the broker.
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_CONCURRENCY = CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_POOL_START_METHOD = "spawn"  # CUDA does not survive a fork.
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 60
# This affects only tasks that are acknowledged late, unlike ours. Unset, Celery warns at each lost connection.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = CELERY_WORKER_REDIRECT_STDOUTS = False

# The application

# One package for each type of study. `annotation/study_types.py` says what it must hold.
STUDY_TYPES = [
    "annotation.rating",
    "annotation.labelling",
]

INSTALLED_APPS = [
    "d2s_eval",
    "d2s_eval.accounts",
    "d2s_eval.jobs",
    "d2s_eval.repeats",
    "d2s_eval.storage",
    "d2s_eval.corpus",
    "generation",
    "generation.decks",
    "annotation",
    "annotation.authoring",
    "annotation.prolific",
    *STUDY_TYPES,
    "analysis",
    "analysis.filtering",
    "analysis.scoring",
    "analysis.judges",
    "axes",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "d2s_eval.web.policy.content_security",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "d2s_eval.web.guards.ThrottleGuessing",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "d2s_eval.web.guards.limit_size",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
    "d2s_eval.repeats.middleware.ActOnce",
]
if PUBLIC_URL:
    MIDDLEWARE.insert(0, "d2s_eval.web.proxies.behind_proxy")
ROOT_URLCONF = "d2s_eval.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "d2s_eval.web.pages.section",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "d2s_eval.web.fragments",
                "d2s_eval.web.text_filters",
            ],
        },
    }
]
FORM_RENDERER = "d2s_eval.web.pages.FormRenderer"
# With the version in the address, browsers can keep the files and still see an upgrade.
STATIC_URL = f"/static/{version('d2s-eval')}/"
WHITENOISE_MAX_AGE = 0 if DEBUG else 3600
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["d2s_eval.api.tokens.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "d2s_eval.api.errors.respond",
    "URL_FORMAT_OVERRIDE": None,  # Exports have a `format` of their own.
}
SPECTACULAR_SETTINGS = {
    "TITLE": "d2s-eval",
    "DESCRIPTION": "All that a researcher can do. Make a token on the Account page, and give it under Authorize.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",  # The dialect of JSON Schema that pydantic writes.
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # Choices stay beside their fields.
    "SERVE_INCLUDE_SCHEMA": False,
    "SORT_OPERATIONS": False,
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "d2s_eval.server.logs.CodeHidingFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain", "level": "INFO"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "d2s_eval": {"level": "WARNING" if env.bool("D2S_QUIET", False) else "INFO"},
        "django": {"handlers": [], "level": "ERROR"},
        "axes": {"level": "ERROR"},
        "urllib3": {"level": "ERROR"},  # Its retries would name a chat endpoint's address.
        # These would get handlers of their own, which hide nothing.
        **{name: {"handlers": ["stderr"], "propagate": False} for name in ("_granian", "multiprocessing")},
    },
}

"""Settings. Everything that an installation chooses comes from the environment; docs/operations.md lists it."""

import hashlib
import os
import secrets
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from filelock import FileLock

from annotator.base import limits
from layermark.paths import RESOURCES, data_folder


def env(name: str, default: str = "") -> str:
    return os.environ.get(f"LAYERMARK_{name}") or default


DATA = data_folder()
DATA.mkdir(mode=0o700, parents=True, exist_ok=True)


def stored_secret() -> str:
    path = DATA / "secret-key"
    with FileLock(DATA / "secret-key.lock"):
        if not path.exists() or not path.read_text():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(48))
    return path.read_text()


SECRET_KEY = env("SECRET_KEY") or stored_secret()
DEBUG = False

# Access

PUBLIC_URL = env("URL").rstrip("/")
# `serve` sets these two for the processes that it starts.
DEMO_KEY = env("DEMO_KEY")
LOOPBACK_ONLY = bool(env("LOOPBACK_ONLY")) and not PUBLIC_URL
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^health/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

AUTH_USER_MODEL = "annotator.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "/"
SESSION_COOKIE_NAME = "layermark_session"
CSRF_FAILURE_VIEW = "layermark.web.errors.stale_form"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = 0.25
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_VERBOSE = False

EMAIL_HOST = env("SMTP_HOST")
EMAIL_BACKEND = f"django.core.mail.backends.{'smtp' if EMAIL_HOST else 'dummy'}.EmailBackend"
EMAIL_PORT = int(env("SMTP_PORT", "587"))
EMAIL_HOST_USER = env("SMTP_USER")
EMAIL_HOST_PASSWORD = env("SMTP_PASSWORD")
EMAIL_USE_TLS = True
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env("SMTP_FROM", EMAIL_HOST_USER)

# Web

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "django_filters",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "annotator",
    "review",
    "scoring",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "layermark.web.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "layermark.web.middleware.refuse_unusable_request",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "layermark.web.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "layermark.web.middleware.ExplainRefusal",
    "axes.middleware.AxesMiddleware",
]
JOINED_FILES = {
    "site.js": ["js/site.js"],
    "editor.js": ["review/author.js", "editor/main.js"],
    "review.js": ["review/reviewer.js"],
    "settle.js": ["review/settle.js"],
    "workspace.css": [
        *(f"editor/{name}.css" for name in ("canvas/canvas", "ui/keymap", "workspace")),
        *(f"editor/panels/{name}.css" for name in ("panels", "inspector", "preview")),
        "review/canvas.css",
    ],
}
"""The static files that are served as one, by the name that they have together. Modules bring what they import."""
ROOT_URLCONF = "layermark.urls"
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [RESOURCES / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {"navigation": "layermark.web.navigation"},
        },
    }
]


def static_fingerprint() -> str:
    """Hash the static files and the scripts' translations. The hash is in their URLs, so browsers can cache them."""
    digest = hashlib.sha256()
    for path in sorted([*RESOURCES.glob("static/**/*.*"), *RESOURCES.glob("locale/*/*/djangojs.mo")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:10]


STATIC_URL = f"/static/{static_fingerprint()}/"
STATICFILES_DIRS = [RESOURCES / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 7 * 24 * 3600

DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * limits.MIB
DATA_UPLOAD_MAX_NUMBER_FIELDS = DATA_UPLOAD_MAX_NUMBER_FILES = 50_000

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [RESOURCES / "locale"]
TIME_ZONE = env("TIME_ZONE", "UTC")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.web.rest_policy.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["annotator.web.rest_policy.JSONParser"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "annotator.web.rest_policy.Pagination",
    "DEFAULT_SCHEMA_CLASS": "annotator.web.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotator.web.rest_policy.error_response",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Layermark",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "POSTPROCESSING_HOOKS": ["annotator.web.openapi.add_struct_schemas"],
}

# Data

DATABASES: dict[str, Any] = {
    "default": dj_database_url.parse(env("DATABASE_URL", "sqlite://"), conn_max_age=600, conn_health_checks=True)
}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    if not env("DATABASE_URL"):
        DATABASES["default"]["NAME"] = DATA / "layermark.sqlite3"
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "layermark.storage.WholeFileStorage", "OPTIONS": {"location": DATA / "files"}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if env("S3_BUCKET"):
    # By default boto3 adds checksums that many stores other than AWS refuse.
    os.environ.setdefault("AWS_REQUEST_CHECKSUM_CALCULATION", "when_required")
    os.environ.setdefault("AWS_RESPONSE_CHECKSUM_VALIDATION", "when_required")
    STORAGES["default"] = {
        "BACKEND": "layermark.bucket.BucketStorage",
        "OPTIONS": {
            "bucket_name": env("S3_BUCKET"),
            "endpoint_url": env("S3_ENDPOINT") or None,
            "addressing_style": env("S3_ADDRESSING") or None,
            "max_memory_size": 16 * limits.MIB,
        },
    }

# Curation

FIGMA_API = env("FIGMA_API", "https://api.figma.com")
DUPLICATE_CLIP = env("DUPLICATE_CLIP")
DUPLICATE_THRESHOLD = float(env("DUPLICATE_THRESHOLD", "0"))

# Jobs

CELERY_BROKER_URL = env("REDIS_URL", "filesystem://localhost")
if env("REDIS_URL"):
    # Leases recover lost work. Acknowledgements that Redis misses would stay open, and the worker would take no more.
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, object] = {"ack_emulation": False}
else:
    (DATA / "queue").mkdir(exist_ok=True)
    CELERY_BROKER_TRANSPORT = "layermark.serving.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(DATA / "queue"),
        "data_folder_out": str(DATA / "queue"),
        "polling_interval": 0.05,
    }
CELERY_TASK_DEFAULT_QUEUE = "default"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # The sweep sends whatever the broker did not take.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
LEASE_SECONDS = int(env("LEASE_SECONDS", "30"))
"""Work whose worker has been silent for this long is given to another."""

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": "%(levelname)s %(name)s %(process)d %(message)s",
            "timestamp": True,
        },
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": env("LOG_FORMAT", "json")}},
    "root": {"handlers": ["console"], "level": env("LOG_LEVEL", "WARNING")},
    # A refused request's line would put one-time links in the log.
    "loggers": {"django.request": {"level": "ERROR"}, "httpx": {"level": "WARNING"}},
}

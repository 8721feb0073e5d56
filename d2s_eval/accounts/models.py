from datetime import timedelta
from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models, transaction
from django.db.models import Q

DEFAULT_WORKSPACE = "default"


class Workspace(models.Model):
    """A workspace owns corpora, systems and studies. Only its researchers see them."""

    name = models.SlugField(unique=True)

    def __str__(self) -> str:
        return self.name


class Role(models.TextChoices):
    OWNER = "owner"  # An owner also decides who belongs to the workspace.
    MEMBER = "member"


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=(username or "").lower())


class User(AbstractBaseUser):
    """A researcher. Raters have no accounts."""

    email = models.EmailField(unique=True, error_messages={"unique": "This address already has an account."})
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="researchers")
    role = models.CharField(max_length=10, choices=Role, default=Role.MEMBER)

    USERNAME_FIELD = EMAIL_FIELD = "email"
    objects = UserManager()

    class Meta:
        ordering = ["email"]

    def save(self, *args: Any, **kwargs: Any) -> None:
        """A new password, however it is set, cancels the unused links that would let someone in without it."""
        is_new_password = getattr(self, "_password", None) is not None
        with transaction.atomic():
            super().save(*args, **kwargs)
            if is_new_password:
                AccessLink.objects.filter(user=self).delete()

    def clean(self) -> None:
        self.email = self.email.lower()

    @property
    def is_owner(self) -> bool:
        return self.role == Role.OWNER


class AccessLink(models.Model):
    """A link that works once. Only its code's digest is kept."""

    LIFETIME = timedelta(days=7)

    class Purpose(models.TextChoices):
        JOIN = "join"
        RESET = "reset"
        SIGN_IN = "sign-in"

    digest = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=10, choices=Purpose)
    workspace = models.ForeignKey(Workspace, models.CASCADE)
    role = models.CharField(max_length=10, choices=Role, blank=True)
    user = models.ForeignKey(User, models.CASCADE, null=True)
    issued_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(purpose="join", user=None) | (~Q(purpose="join") & Q(user__isnull=False)),
                name="only_an_invitation_has_no_user",
            )
        ]

    def __str__(self) -> str:
        return f"{self.purpose} link for {self.workspace}"


class Token(models.Model):
    """An API token, with which a program acts as a researcher. Only its digest is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)  # What it is for.
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

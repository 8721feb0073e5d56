from http import HTTPStatus
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from d2s_eval.accounts import access
from d2s_eval.accounts.models import AccessLink, Role, Token, User
from d2s_eval.api.fields import LinkField
from d2s_eval.api.inputs import Input
from d2s_eval.api.routes import Routes
from d2s_eval.web.pages import ResearcherRequest

api = Routes("People and tokens")


class ResearcherSerializer(serializers.ModelSerializer[User]):
    workspace = serializers.CharField()

    class Meta:
        model = User
        fields = ["id", "email", "role", "workspace"]


class InvitationInput(Input):
    role = serializers.ChoiceField(Role.choices, default=Role.MEMBER)


class AccessLinkSerializer(serializers.Serializer[str]):
    url = LinkField(source="*", help_text="The link works once, for a week, and is not shown again.")


class TokenInput(Input):
    name = serializers.CharField(max_length=100, help_text="What the token is for.")


class TokenSerializer(serializers.ModelSerializer[Token]):
    class Meta:
        model = Token
        fields = ["id", "name", "created_at"]


class NewTokenSerializer(serializers.Serializer[Any]):
    token = TokenSerializer()
    secret = serializers.CharField(help_text="The bearer token itself, which is not shown again.")


@api.get("me/", returns=ResearcherSerializer)
def read_own_account(request: ResearcherRequest) -> User:
    return request.user


@api.get("people/", lists=ResearcherSerializer)
def list_researchers(request: ResearcherRequest) -> QuerySet[User]:
    return request.user.workspace.researchers.all()


@api.post("invitations/", takes=InvitationInput, returns=AccessLinkSerializer, status=HTTPStatus.CREATED)
def invite_researcher(request: ResearcherRequest, role: str) -> str:
    """Make a one-time link that creates an account in your workspace. Only owners may."""
    access.require_owner(request.user)
    return access.invite(request.user.workspace, role, by=request.user)


@api.delete("invitations/")
def revoke_invitations(request: ResearcherRequest) -> None:
    """Revoke every unused invitation and password link of your workspace. Only owners may."""
    access.revoke_links(by=request.user)


@api.post("people/<int:pk>/reset/", returns=AccessLinkSerializer, status=HTTPStatus.CREATED)
def make_password_link(request: ResearcherRequest, pk: int) -> str:
    """Make a one-time link with which a researcher chooses a new password. Only owners may."""
    user = get_object_or_404(request.user.workspace.researchers, pk=pk)
    access.require_owner(request.user)
    return access.personal_link(user, AccessLink.Purpose.RESET, by=request.user)


@api.delete("people/<int:pk>/")
def remove_researcher(request: ResearcherRequest, pk: int) -> None:
    """Delete a researcher's account and tokens. Only owners may."""
    access.remove_researcher(get_object_or_404(request.user.workspace.researchers, pk=pk), by=request.user)


@api.get("tokens/", lists=TokenSerializer)
def list_own_tokens(request: ResearcherRequest) -> QuerySet[Token]:
    return request.user.tokens.all()


@api.post("tokens/", takes=TokenInput, returns=NewTokenSerializer, status=HTTPStatus.CREATED)
def create_token(request: ResearcherRequest, name: str) -> dict[str, Any]:
    token, secret = access.create_token(request.user, name)
    return {"token": token, "secret": secret}


@api.delete("tokens/<int:pk>/")
def revoke_token(request: ResearcherRequest, pk: int) -> None:
    get_object_or_404(request.user.tokens, pk=pk).delete()


urlpatterns = api.urlpatterns()

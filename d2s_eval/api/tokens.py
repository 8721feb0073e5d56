"""Recognising a researcher by `Authorization: Bearer TOKEN`. No cookie counts, so CSRF has nothing to ride on."""

from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from d2s_eval.accounts.access import token_holder
from d2s_eval.accounts.models import User


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, str]:
        if user := token_holder(key):
            return user, self.keyword  # As `request.auth`, it tells the throttle that the token is good.
        raise AuthenticationFailed("That token is unknown, or has been revoked.")

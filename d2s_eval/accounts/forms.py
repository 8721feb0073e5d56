from django import forms
from django.contrib.auth.forms import BaseUserCreationForm

from d2s_eval.accounts.models import Role, User


class JoinForm(BaseUserCreationForm[User]):
    class Meta:
        model = User
        fields = ["email"]


class InviteForm(forms.Form):
    role = forms.ChoiceField(
        choices=Role.choices, initial=Role.MEMBER, help_text="Owners can also invite and remove researchers."
    )


class ForgottenPasswordForm(forms.Form):
    email = forms.EmailField()


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=100)

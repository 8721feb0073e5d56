from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.db import transaction
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from d2s_eval.accounts import access
from d2s_eval.accounts.forms import ForgottenPasswordForm, InviteForm, JoinForm, TokenForm
from d2s_eval.accounts.models import AccessLink, User
from d2s_eval.web.addresses import absolute_url, is_public
from d2s_eval.web.pages import ResearcherRequest, errors_as_messages, errors_on, posted


@login_not_required
@never_cache
def access_link(request: HttpRequest, code: str) -> HttpResponse:
    """Open a one-time link. Only a POST uses it up, so that a mail scanner or a chat preview does not."""
    link = access.find_link(code)
    if link is None:
        return render(request, "accounts/link_used.html", status=410)

    user = link.user or User(workspace=link.workspace, role=link.role)
    form: JoinForm | Form
    match link.purpose:
        case AccessLink.Purpose.JOIN:
            form = JoinForm(instance=user, **posted(request))
        case AccessLink.Purpose.RESET:
            form = SetPasswordForm(user, **posted(request))
        case _:
            form = Form(**posted(request))

    if form.is_valid():
        with errors_on(form), transaction.atomic():
            access.use_up(link)
            if isinstance(form, JoinForm | SetPasswordForm):
                form.save()
            login(request, user, backend="django.contrib.auth.backends.ModelBackend")
            return redirect(settings.LOGIN_REDIRECT_URL)
    return render(request, "accounts/access_link.html", {"link": link, "form": form})


@login_not_required
def forgotten_password(request: HttpRequest) -> HttpResponse:
    form = ForgottenPasswordForm(**posted(request))
    if settings.SENDS_EMAIL and form.is_valid():
        access.email_reset_link(form.cleaned_data["email"], request)
        messages.success(request, "If that address has an account, a link is on its way to it.")
        return redirect("sign-in")
    return render(request, "accounts/forgotten.html", {"form": form, "sends_email": settings.SENDS_EMAIL})


def account(request: ResearcherRequest) -> HttpResponse:
    user = request.user
    form = (PasswordChangeForm if user.has_usable_password() else SetPasswordForm)(user, **posted(request))
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed.")
        return redirect("account")
    context = {"form": form, "token_form": TokenForm(), "tokens": user.tokens.all()}
    return render(request, "accounts/account.html", context)


@never_cache
def new_token(request: ResearcherRequest) -> HttpResponse:
    form = TokenForm(**posted(request))
    secret = access.create_token(request.user, form.cleaned_data["name"])[1] if form.is_valid() else ""
    return render(request, "accounts/new_token.html", {"form": form, "secret": secret})


@require_POST
def revoke_token(request: ResearcherRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(request.user.tokens, pk=pk)
    token.delete()
    messages.success(request, f"The token “{token}” no longer works.")
    return redirect("account")


@never_cache
def people(request: ResearcherRequest) -> HttpResponse:
    form = InviteForm(**posted(request))
    if form.is_bound:
        access.require_owner(request.user)
    if form.is_valid():
        path = access.invite(request.user.workspace, form.cleaned_data["role"], by=request.user)
        return _show_link(request, "Invitation", path)
    workspace = request.user.workspace
    context = {
        "form": form,
        "researchers": workspace.researchers.all(),
        "unused": access.unused_links(workspace).count(),
    }
    return render(request, "accounts/people.html", context)


@require_POST
def revoke_links(request: ResearcherRequest) -> HttpResponse:
    access.revoke_links(by=request.user)
    return redirect("people")


@require_POST
@never_cache
def reset_link(request: ResearcherRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(request.user.workspace.researchers, pk=pk)
    access.require_owner(request.user)
    path = access.personal_link(user, AccessLink.Purpose.RESET, by=request.user)
    return _show_link(request, f"Password link for {user}", path)


@require_POST
def remove(request: ResearcherRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(request.user.workspace.researchers, pk=pk)
    with errors_as_messages(request):
        access.remove_researcher(user, by=request.user)
        messages.success(request, f"{user} can no longer sign in.")
    return redirect("people")


def _show_link(request: ResearcherRequest, title: str, path: str) -> HttpResponse:
    context = {
        "title": title,
        "url": absolute_url(path, request),
        "is_public": is_public(settings.PUBLIC_URL),
    }
    return render(request, "accounts/new_link.html", context)

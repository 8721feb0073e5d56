from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from d2s_eval.accounts import views

urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign-in"),
    path("sign-out/", login_not_required(LogoutView.as_view()), name="sign-out"),  # It may be sent twice.
    path("forgotten/", views.forgotten_password, name="forgotten-password"),
    path("enter/<code:code>/", views.access_link, name="access-link"),
    path("account/", views.account, name="account"),
    path("account/tokens/", views.new_token, name="new-token"),
    path("account/tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
    path("people/", views.people, name="people"),
    path("people/revoke/", views.revoke_links, name="revoke-links"),
    path("people/<int:pk>/reset/", views.reset_link, name="reset-link"),
    path("people/<int:pk>/remove/", views.remove, name="remove-researcher"),
]

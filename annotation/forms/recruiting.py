"""The form of the Recruit page."""

from django import forms

from annotation.forms.design import LinesField


class PersonalLinksForm(forms.Form):
    people = LinesField("People", "A name or an address for each link, one to a line.", rows=4)

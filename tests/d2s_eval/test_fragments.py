"""The `remember` tag."""

from django.template import Context, Template

from d2s_eval.speaking import speaking


def test_a_fragment_is_drawn_once_for_its_values_and_sees_no_others():
    calls = []

    class Counter:
        def next(self):
            calls.append(1)
            return len(calls)

    template = Template("{% remember name=who n=n %}{{ name }}{{ secret }} {{ n.next }}{% endremember %}")
    shared = {"n": Counter(), "secret": "!"}
    drawn = [template.render(Context(shared | {"who": who})) for who in ("<a>", 1, "<a>", True)]
    assert drawn == ["&lt;a&gt; 1", "1 2", "&lt;a&gt; 1", "True 3"]


def test_each_language_has_its_own_fragment():
    template = Template('{% remember %}{% translate "Close" %}{% endremember %}')
    assert template.render(Context()) == "Close"
    with speaking("de"):
        assert template.render(Context()) == "Schließen"

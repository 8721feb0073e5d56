from d2s_eval.corpus.forms import SectionForm
from d2s_eval.corpus.models import Paper as PaperRow
from d2s_eval.readers.documents import Paper, Section, Talk
from generation.importing import import_talks


def test_a_paper_stored_without_levels_can_be_imported_again(workspace):
    def talks(level):
        return [Talk(Paper("p", "Title", "", (Section("", "Aim", ("Words.",), level),)), "", ())]

    import_talks(workspace, "old", talks(0))
    row = PaperRow.objects.get()
    del row.content["sections"][0]["level"]
    row.save()
    for level in (0, 1):
        import_talks(workspace, "old", talks(level))
    assert PaperRow.objects.get().content == row.content


def test_a_correction_keeps_the_level_and_a_new_heading_shares_it():
    for text, levels in (("Words.", [2]), ("Words.\n# Missed\nMore.", [2, 2])):
        form = SectionForm(Section("", "Data", ("Words.",), 2), data={"heading": "Corpus", "text": text})
        assert form.is_valid()
        assert [section.level for section in form.corrected()] == levels

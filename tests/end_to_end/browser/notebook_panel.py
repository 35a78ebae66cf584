import nbformat


class NotebookPanel:
    """The buttons that download a page's answers and load them, with their messages."""

    def __init__(self, page):
        self.page = page
        self.root = page.locator(".answers")
        self.warning = self.root.get_by_role("alert")
        self.result = self.root.get_by_role("status")

    def press(self, name):
        self.root.get_by_role("button", name=name).click()

    def download(self, directory, name=None):
        with self.page.expect_download() as download:
            self.press("Download notebook with my answers")
        path = directory / (name or download.value.suggested_filename)
        download.value.save_as(path)
        nbformat.validate(nbformat.read(path, 4))
        return path

    def load(self, path):
        """Choose the file at `path`, and return the page's message."""
        with self.page.expect_file_chooser() as chooser:
            self.press("Load answers from a notebook")
        chooser.value.set_files(path)
        self.page.wait_for_function("!document.querySelector('.answers [type=file]').value")
        return self.warning.text_content() + self.result.text_content()

import pytest

from scratchcourse.exercises.source import SourceError, tokenize


def list_tokens(text):
    return [(token.tag, token.text, token.line) for token in tokenize(text, "set.md")]


def test_tokens_keep_their_source_text_and_line_number():
    text = "# A  `b`\n\n  one\n---\n\n> two\n\n```python setup\nif x:\n\t## y\n\tpass\n```\nend"
    assert list_tokens(text) == [
        ("#", "A  `b`", 1),
        ("prose", "  one\n---\n\n> two", 3),
        ("setup", "if x:\n\t## y\n\tpass", 8),
        ("prose", "end", 13),
    ]


@pytest.mark.parametrize("indent", ["", "      "])
@pytest.mark.parametrize("info", ["text", "{math}", "{admonition} Note"])
def test_a_prose_fence_and_the_headings_in_it_are_prose(indent, info):
    text = f"- item\n{indent}```{info}\n## Not an exercise\n{indent}```\nend"
    assert list_tokens(text) == [("prose", text, 1)]


@pytest.mark.parametrize("context", ["text", "- item", "> quotation", "<div>", "$$", "[a]:"])
def test_private_code_is_found_directly_after_any_markdown(context):
    assert list_tokens(f"{context}\n```python hidden\nsecret\n```")[1] == ("hidden", "secret", 2)


@pytest.mark.parametrize("indent", [" ", "    ", "        ", "\t", "\N{NO-BREAK SPACE}"])
def test_indented_private_code_raises(indent):
    with pytest.raises(SourceError, match=r"set\.md:2: a block opens, unindented"):
        tokenize(f"- item\n{indent}```python hidden\n{indent}secret\n{indent}```", "set.md")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("```python starter", "1: this block is never closed"),
        ("```python starter\nx = 1\n", "1: this block is never closed"),
        ("```python starter\nx = 1\n````", "3: the block that opens on line 1"),
        ("```text\na\n```python hidden\nsecret\n```", "3: the block that opens on line 1"),
        ("````{admonition} A\n```python hidden\nsecret\n```\n````", "2: the block that opens"),
        ("```text\n# BEGIN SOLUTION\n```", "2: '# BEGIN SOLUTION' looks like a marker"),
        ("```python hidden`\nsecret\n```", "3: a block opens"),
        ("~~~python hidden`\nsecret\n~~~", "1: unknown tag"),
        ("  ### Solution", "1: '### Solution' is not a heading"),
    ],
)
def test_a_malformed_marker_raises(text, message):
    with pytest.raises(SourceError, match=rf"^set\.md:{message}"):
        tokenize(text, "set.md")

// Reads the answers in a notebook, which a page or a notebook program may have written.

const MAX_MEGABYTES = 50; // The grader's limit for a file.
const CHECK_CALL = /^check\(.*\)[ \t]*(#.*)?(\n|$)/gm;
const IDENTITY_PATTERNS = {
  token: /^STUDENT = ["'](\w*)["']/m,
  setName: /^check = practice\(\s*["']([^"']+)/m,
};

/** The reason why a file is not loaded, as a sentence for the student. */
export class LoadError extends Error {}

export const removeWhitespace = (text) => text.replace(/\s/g, "");

export const getSource = (cell) => [cell.source ?? ""].flat().join("").replace(/\r\n?/g, "\n");

/** Resolves to the notebook in `file`. */
export async function readNotebook(file) {
  if (file.size > MAX_MEGABYTES * 1e6) {
    throw new LoadError(`It is larger than ${MAX_MEGABYTES} MB.`);
  }
  let notebook;
  try {
    notebook = JSON.parse(await file.text());
  } catch {
    // Reported below.
  }
  if (!Array.isArray(notebook?.cells) || !notebook.cells.every((cell) => cell?.cell_type)) {
    throw new LoadError("It is not a Jupyter notebook (.ipynb), or it is damaged.");
  }
  return notebook;
}

/** Returns the first match of `pattern` in the code of `notebook`, with its `cell`, or undefined. */
export function searchCode(notebook, pattern) {
  for (const cell of notebook.cells.filter(({ cell_type }) => cell_type === "code")) {
    const match = getSource(cell).match(pattern);
    if (match) return Object.assign(match, { cell });
  }
}

/** Returns the title, with an assignment's `token` and `setupCell` or a problem set's `setName`. */
export function identifyNotebook(notebook) {
  const tokenMatch = searchCode(notebook, IDENTITY_PATTERNS.token);
  const titleCell = notebook.cells.find((cell) => cell.cell_type === "markdown");
  return {
    title: getSource(titleCell ?? {}).match(/^# (.{1,100})/)?.[1] ?? "untitled",
    token: tokenMatch?.[1],
    setupCell: tokenMatch?.cell,
    setName: searchCode(notebook, IDENTITY_PATTERNS.setName)?.[1],
  };
}

/**
 * Distributes what the student wrote in `notebook` among the boxes `answers`. As in the grader, a
 * cell that they added belongs to the exercise above it. `blank` is the notebook as it was issued.
 *
 * Returns `parts`, which maps a box to the text of its cells, and `skipped`, which lists the rest.
 */
export function extractAnswers(notebook, blank, answers) {
  const blankSources = new Set(blank.cells.map((cell) => removeWhitespace(getSource(cell))));
  const findAnswer = (id, role) => answers.find((a) => a.exercise.id === id && a.role === role);
  const [parts, skipped] = [new Map(), []];
  let section = null;
  let isRecognized = false;
  for (const cell of notebook.cells) {
    const [source, isCode] = [getSource(cell), cell.cell_type === "code"];
    const tag = cell.metadata?.scratchcourse ?? {};
    const isAnswerCell = ["answer", "written"].includes(tag.role);
    if (!isCode && !isAnswerCell) section = source.match(/ · `([\w-]+)`/)?.[1] ?? section;
    const id = isAnswerCell ? tag.exercise : section;
    isRecognized ||= answers.some(({ exercise }) => exercise.id === id);
    for (const name of Object.keys(cell.attachments ?? {})) skipped.push(`The image ${name}`);
    if (blankSources.has(removeWhitespace(source)) || (!id && isSetupCell(cell))) continue;

    const ownText = removeIssuedText(source, blank, id);
    const text = isCode ? ownText.replace(CHECK_CALL, "") : ownText;
    if (!text.trim()) continue;
    const isEditedQuestion = !isAnswerCell && tag.role && tag.role !== "check" && text === source;
    const answer = isAnswerCell
      ? findAnswer(id, tag.role)
      : (isCode && findAnswer(id, "answer")) || findAnswer(id, "written");
    const part = answer?.parseCell ? answer.parseCell(text) : text;
    if (!answer || isEditedQuestion || part === null) skipped.push(text.trim());
    else parts.set(answer, [...(parts.get(answer) ?? []), part]);
  }
  if (!isRecognized) throw new LoadError("It has none of this page's exercises.");
  return { parts, skipped };
}

/** Whether `cell` installs the course or defines `check`. Its text varies between copies. */
function isSetupCell(cell) {
  const source = getSource(cell);
  return (
    cell.metadata?.jupyter?.source_hidden ||
    Object.values(IDENTITY_PATTERNS).some((pattern) => pattern.test(source))
  );
}

/** Removes the question or placeholder of exercise `id`, in case the student typed beside it. */
function removeIssuedText(source, blank, id) {
  const issued = blank.cells.filter(({ metadata: { scratchcourse: tag } }) => {
    return id && tag?.exercise === id && ["prose", "hint", "written"].includes(tag.role);
  });
  const text = issued.reduce((rest, cell) => rest.replace(getSource(cell), ""), source);
  return text === source ? source : text.trim();
}

// Writes answers into the notebook of a problem set or an assignment.
import * as store from "./store.mjs";

/** Returns a copy of `blank` with the boxes' `answers`, and any others stored under `setName`. */
export function fillNotebook(blank, answers, setName) {
  const notebook = structuredClone(blank);
  const texts = new Map();
  for (const key of store.listKeys()) {
    // The last part of an answer's key is the role of its cell.
    const [set, id, role] = key.split(":");
    if (set === setName && ["answer", "written"].includes(role)) {
      texts.set(`${id}:${role}`, store.read(key)?.code);
    }
  }
  for (const { exercise, role, text } of answers) texts.set(`${exercise.id}:${role}`, text);
  for (const [key, text] of texts) {
    const [id, role] = key.split(":");
    if (text === undefined || (role === "written" && !text.trim())) continue;
    const cell = notebook.cells.find(({ metadata: { scratchcourse: tag } }) => {
      return tag?.exercise === id && tag.role === role;
    });
    if (cell) cell.source = text;
    else notebook.cells.push(createOrphanCell(id, role, text, notebook.cells.length));
  }
  return notebook;
}

function createOrphanCell(exerciseId, role, text, index) {
  const title = `Your answer to ${exerciseId}, which is no longer in this set.`;
  // The tag keeps a page that loads this cell from joining it to the exercise above.
  const cell = { id: `kept-${index}`, metadata: { scratchcourse: { exercise: exerciseId, role } } };
  if (role === "written") return { ...cell, cell_type: "markdown", source: `${title}\n\n${text}` };
  const source = `# ${title}\n${text}`;
  return { ...cell, cell_type: "code", outputs: [], execution_count: null, source };
}

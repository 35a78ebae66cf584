// Puts answer boxes into the exercises of a problem set or an assignment.
//
// Each box has `exercise`, `role` (of its notebook cell), `starter`, `text`, `load()`, `render()`
// and `replaceText(text)`.
import { ChoiceAnswer, PracticeChoiceAnswer } from "./choice-answer.mjs";
import { CodeAnswer } from "./code-answer.mjs";
import { removeWhitespace } from "./notebook-import.mjs";
import { WrittenAnswer } from "./text-answer.mjs";

/**
 * Inserts the boxes of `exercise`, and returns them. In `context`, `setName` prefixes the storage
 * keys, `getStudent()` seeds the data, and `wording` has the texts that depend on the kind of page.
 */
export function insertAnswers(exercise, context) {
  const section = document.getElementById(exercise.id).querySelector("section");
  const answers = [];
  if (exercise.letters.length) {
    const elements = [...section.querySelectorAll(".exercise-option")];
    const Answer = exercise.correctLetters ? PracticeChoiceAnswer : ChoiceAnswer;
    answers.push(new Answer(exercise, elements, context));
    elements[0].before(answers[0].root);
    for (const element of elements) element.remove();
  } else if (exercise.hasCode) {
    answers.push(new CodeAnswer(exercise, context));
    section.querySelector(".exercise-starter").after(answers[0].root);
  }
  if (exercise.hasWritten) {
    answers.push(new WrittenAnswer(exercise, context));
    section.append(answers.at(-1).root);
  }
  return answers;
}

/** Returns whether the box `answer` holds something other than its starter. */
export const isAnswered = ({ text, starter }) =>
  !["", removeWhitespace(starter)].includes(removeWhitespace(text));

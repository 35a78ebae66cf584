// Opens the response to the chosen option of a Predict box, and the Notice box that follows it.
addEventListener("DOMContentLoaded", () => {
  const boxes = [...document.querySelectorAll(".admonition:is(.predict, .notice.is-closed)")];

  function connectQuestion(question, notice) {
    const options = [...question.querySelectorAll(".predict-option")];
    const answer = question.querySelector(".is-correct").previousElementSibling;
    const skip = Object.assign(document.createElement("button"), {
      type: "button",
      className: "predict-skip",
      textContent: "Skip",
    });
    question.querySelector(".predict-options").append(skip);

    function openResponse(chosen) {
      for (const option of options) option.setAttribute("aria-expanded", option === chosen);
      question.classList.add("is-answered");
      notice?.classList.remove("is-closed");
    }

    // A skip button disappears, so focus moves to what it opens.
    function skipQuestion(focusTarget) {
      openResponse(answer);
      focusTarget.tabIndex = -1;
      focusTarget.focus({ preventScroll: true });
    }

    for (const option of options) option.addEventListener("click", () => openResponse(option));
    skip.addEventListener("click", () => skipQuestion(answer.nextElementSibling));
    notice?.querySelector(".predict-skip").addEventListener("click", () => skipQuestion(notice));
  }

  boxes.forEach((box, i) => {
    if (!box.querySelector(".predict-options")) return;
    connectQuestion(box, boxes[i + 1]?.matches(".notice") ? boxes[i + 1] : null);
  });
});

// Finds out who opened an assignment: from the token in their link or, with no roster, by asking.

const TOKEN_LENGTH = 16;
const CHECKSUM_LENGTH = 4;
const CHECKSUM_MODULUS = 0xfff1n; // See `links.py`.
const FORM = `
<form>
  <p class="answer-warning" role="alert"></p>
  <p></p>
  <div class="answer-buttons">
    <label><span></span> <input type="text" autocomplete="off" spellcheck="false"></label>
    <button>Start</button>
  </div>
</form>`;

/** Returns a form of `name` that ignores case, spacing and how accents are encoded. */
export const normalizeName = (name) =>
  name.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();

/** Returns `{value}` with the token in `link`, or `{error}`. Mail programs may encode its "=". */
function parseToken(link, siteId) {
  const digits = link.toLowerCase().match(/(?:token(?:=|%3d)|^\s*(?=\w+\s*$))(\w*)/)?.[1];
  if (digits === undefined) return { error: "This link has no personal token at its end." };
  const length = TOKEN_LENGTH + CHECKSUM_LENGTH;
  if (digits.length < length) {
    return {
      error: `This link is incomplete: its token has ${digits.length} of its ${length} characters.`,
    };
  }
  const [token, checksum] = [digits.slice(0, TOKEN_LENGTH), digits.slice(TOKEN_LENGTH)];
  const isValid =
    /^[\da-f]+$/.test(digits) &&
    digits.length === length &&
    BigInt(`0x${siteId}${token}`) % CHECKSUM_MODULUS === BigInt(`0x${checksum}`);
  if (isValid) return { value: token, fragment: `#token=${digits}` };
  return { error: "This link's token is mistyped, or is for another assignment." };
}

function parseName(text) {
  const value = text.trim().replace(/\s+/g, " ");
  if (value.length > 100) return { error: "A name can have at most 100 characters." };
  return /[\p{L}\p{N}]/u.test(value) ? { value } : { error: "Type your name first." };
}

/** Shows a form in `root`, and resolves to the first result of `parse` that has no error. */
function requestInput(root, { instructions, label, parse, error = "" }) {
  root.innerHTML = FORM;
  const [warning, paragraph] = root.querySelectorAll("p");
  warning.textContent = error;
  paragraph.textContent = instructions;
  root.querySelector("span").textContent = label;
  root.dataset.ready = "identity";
  return new Promise((resolve) => {
    root.querySelector("form").addEventListener("submit", (event) => {
      event.preventDefault();
      const result = parse(root.querySelector("input").value);
      if (result.error) warning.textContent = result.error;
      else resolve(result);
    });
  });
}

/** Resolves to the student's token, after asking for their link if the page's URL is not valid. */
export async function requestToken(root, siteId) {
  addEventListener("hashchange", () => location.reload());
  const { value, error } = parseToken(location.hash, siteId);
  if (value) return value;
  const result = await requestInput(root, {
    error,
    instructions:
      "Open the whole link that your instructor sent you, or paste it here. " +
      "Any answers that you have saved in this browser will then appear.",
    label: "Your link",
    parse: (text) => parseToken(text, siteId),
  });
  history.replaceState(null, "", result.fragment);
  return result.value;
}

/** Resolves to the student's name. It lasts through a reload, but the next visitor is asked again. */
export async function requestName(root) {
  const isNewVisit = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (history.state?.name && !isNewVisit) return history.state.name;
  history.replaceState(null, "");
  const { value } = await requestInput(root, {
    instructions:
      "Type your full name, as your instructor knows it. Your answers are saved under that name, " +
      "so type the same one each time.",
    label: "Your name",
    parse: parseName,
  });
  history.replaceState({ name: value }, "");
  return value;
}

export function switchStudent() {
  history.replaceState(null, "");
  location.reload();
}

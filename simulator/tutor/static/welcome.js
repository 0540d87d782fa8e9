// The first screen: a new learner's name and languages, or a learner who is known.

import { api } from "./api.js";
import { avatar, button, fill, h } from "./dom.js";
import { NAMES, PRACTISED, t, useLanguage } from "./words.js";

const SAMPLE = [
  ["en", "Are you free tomorrow?"],
  ["es", "Sí, ¿jugamos al tenis?"],
  ["it", "Perfetto, a domani!"],
];

const another = (language) => (language === "en" ? "es" : "en");

/** Radio buttons that look like one control. */
export function languageChoice(legend, name, codes, chosen, onchange) {
  const option = (code) =>
    h(
      "label",
      { lang: code },
      h("input", { type: "radio", name, value: code, checked: code === chosen, "data-key": name + code }),
      NAMES[code],
    );
  return h(
    "fieldset",
    { onchange: (event) => onchange(event.target.value) },
    h("legend", {}, legend),
    h("div", { class: "choices" }, codes.map(option)),
  );
}

export function welcomeScreen(app, profiles) {
  const native = document.documentElement.lang;
  const chosen = { name: "", native, language: another(native) };
  const content = h("div", { class: "welcome" });

  async function enrol(event) {
    event.preventDefault();
    app.become((await api("POST", "/profiles", chosen)).id);
  }

  async function changeNative(code) {
    if (chosen.language === code) chosen.language = another(code);
    await useLanguage((chosen.native = code));
    draw();
    content.querySelector("[name=native]:checked").focus();
  }

  function draw() {
    const name = h("input", {
      type: "text",
      id: "name",
      required: true,
      maxlength: 40,
      autocomplete: "given-name",
      value: chosen.name,
    });
    name.oninput = () => (chosen.name = name.value);
    const known = profiles.map((one) =>
      button([avatar(one.name), one.name], () => app.become(one.id), { look: "person" }),
    );
    fill(
      content,
      h(
        "div",
        { class: "pitch" },
        h("h1", {}, t("practise_aloud")),
        h("p", {}, t("welcome")),
        h(
          "div",
          { class: "sample", "aria-hidden": "true" },
          SAMPLE.map(([lang, text]) => h("span", { lang }, text)),
        ),
      ),
      h(
        "form",
        { class: "panel", onsubmit: enrol },
        h("div", {}, h("label", { for: "name" }, t("your_name")), name),
        languageChoice(t("i_speak"), "native", Object.keys(NAMES), chosen.native, changeNative),
        languageChoice(t("i_learn"), "language", PRACTISED, chosen.language, (code) => (chosen.language = code)),
        h("button", { class: "primary" }, t("begin")),
        known.length > 0 && h("div", {}, h("h2", {}, t("welcome_back")), h("div", { class: "row" }, known)),
        h("p", { class: "aside" }, t("stays_here")),
      ),
    );
  }

  draw();
  return { name: "welcome", content };
}

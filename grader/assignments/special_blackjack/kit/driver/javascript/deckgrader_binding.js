"use strict";

const { counted, load, serve, watch } = require("./deckgrader_calls.js");
const { advance, press } = require("./flow.js");

const COURSE = ["draw_card", "load", "save", "show_card", "choose_discard"];
const script = require("./script.js").compileScript("special_bj.js", COURSE);

serve(() => {
  let [deck, specials, drawn, saved, shown, pick] = [[], [], 0, -1, -1, 0];
  const game = load(script, {
    draw_card() {
      if (drawn >= deck.length) throw new Error("the deck is empty");
      return deck[drawn++];
    },
    load: () => saved,
    save: (chips) => void (saved = chips),
    show_card: (card) => void (shown = card),
    choose_discard: () => pick % game.player.length,
  });
  const state = (answer) => [[game.step, game.chip, game.bet, drawn, saved, shown, answer], game.player, game.host];

  function call(name, ...numbers) {
    shown = -1;
    const values = name === "special_judge" ? [[...specials]] : numbers;
    return watch(name, () => state(game[name](...values)), numbers)[0][6];
  }

  const commands = {
    table: (...numbers) => ([saved, ...specials] = numbers),
    round(number, ...numbers) {
      [pick, ...deck] = numbers;
      watch("round", () => (drawn = 0), [number]);
    },
    lay: (...numbers) =>
      watch("lay", () => {
        [[game.step, game.chip, game.bet, drawn], game.player, game.host] = counted(numbers);
        return state();
      }),
    advance: () => advance(game, call),
  };
  const other = (name) => (name.startsWith("press_") ? press.bind(null, game, call, name.slice(6)) : call.bind(null, name));
  return new Proxy(commands, { get: (_, name) => commands[name] ?? other(name) });
});

// Codex with a model that calls tools from JavaScript, as its own models do.
import * as codex from "./codex.mjs";

export const host = codex.host;

/** @type {import("../driver.mjs").DriverFile["drive"]} */
export const drive = (user) => codex.drive(user, true);

// A schedule's cron, in words and as the fields of the form.

import { listed } from "./words.js";

const HOURLY = "0 9-18 * * 1-5";
const WEEKDAYS = ["domingo", "segunda", "terça", "quarta", "quinta", "sexta", "sábado", "domingo"];
const BUSINESS_DAYS = { first: "No primeiro dia útil de cada mês", last: "No último dia útil de cada mês" };

// `days` is the last three fields of a cron, a business day, or else a whole cron, which has its own hours.
export const USUAL_DAYS = ["* * 1-5", "* * *", "* * 1", "* * 2", "* * 3", "* * 4", "* * 5", "1 * *", "first", "last", HOURLY];
export const hasOwnHours = (days) => days.split(" ").length > 3;

export function daysInWords(days) {
  const named = { ...BUSINESS_DAYS, "* * *": "Todos os dias" };
  const [, weekdays] = days.match(/^\* \* ([0-7](?:,[0-7])*)$/) ?? [];
  const [, ofMonth] = days.match(/^([\d,]+) \* \*$/) ?? [];
  const [, from, to] = days.match(/^\* \* ([0-7])-([0-7])$/) ?? [];
  const [, hourly] = days.match(/^0 9-18 (.+)$/) ?? [];
  if (hourly) return daysInWords(hourly) && `${daysInWords(hourly)}, de hora em hora, das 9h às 18h`;
  if (from) return `De ${WEEKDAYS[from]} a ${WEEKDAYS[to]}`;
  if (weekdays) return `${/^[067]/.test(weekdays) ? "Todo" : "Toda"} ${listed(weekdays.split(",").map((n) => WEEKDAYS[n]))}`;
  return named[days] ?? (ofMonth && `No dia ${listed(ofMonth.split(","))} de cada mês`);
}

export function toFields({ cron, business_day }) {
  const [, minute, hour, rest] = cron.match(/^(\d+) (\d+) (.+)$/) ?? [];
  const days = rest === "* * *" && business_day ? business_day : rest;
  return days && daysInWords(days) ? { days, time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` } : { days: cron };
}

export function fromFields(days, time) {
  if (hasOwnHours(days)) return { cron: days, ...(days === HOURLY && { business_day: null }) };
  const [hour, minute] = time.split(":").map(Number);
  const business_day = days in BUSINESS_DAYS ? days : null;
  return { cron: `${minute} ${hour} ${business_day ? "* * *" : days}`, business_day };
}

export function inWords(schedule) {
  const { days, time } = toFields(schedule);
  if (time) return `${daysInWords(days)}, às ${time.replace(/^0/, "").replace(":", "h").replace("h00", "h")}`;
  return [daysInWords(days) || `Cron ${days}`, BUSINESS_DAYS[schedule.business_day]].filter(Boolean).join(". ");
}

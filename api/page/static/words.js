// Numbers, dates and statuses, as Brazilians write them.

export function number(value, decimals = 0) {
  return value.toLocaleString("pt-BR", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

export const exact = (value) => value.toLocaleString("pt-BR", { maximumSignificantDigits: 10 });
export const counted = (count, one, many) => `${number(count)} ${count === 1 ? one : many}`;

// "R$ 6,20", "6.20", "100.000" and "1,5%". NaN for anything else.
export function readNumber(text) {
  const digits = text.replace(/^\s*(?:[a-z]{0,3}[$€£¥])?|[\s%]/gi, "");
  if (/^[1-9]\d{0,2}(\.\d{3})+(,\d+)?$|^\d+,\d+$/.test(digits)) return Number(digits.replaceAll(".", "").replace(",", "."));
  return /^\d+(\.\d+)?$/.test(digits) ? Number(digits) : NaN;
}

export const day = (iso) => iso.split("-").reverse().join("/");

export function moment(iso, timeZone = "America/Sao_Paulo") {
  return new Date(iso).toLocaleString("pt-BR", { dateStyle: "short", timeStyle: "short", timeZone });
}

export const listed = (items) => new Intl.ListFormat("pt-BR").format(items);

export const STATUSES = {
  complete: "Completa",
  partial: "Parcial",
  declined: "Não respondida",
  failed: "Falhou",
  cancelled: "Cancelada",
};

// What the forms that send a file share.

// The readers' messages name the options of their commands.
const FIELDS = {
  "--date-order": "“Ordem das datas”",
  "--decimal": "“Marca decimal”",
  "--sheet": "“Aba”",
  "--replace": "“Substituir”",
};
export const forThePage = (text, own) => text.replace(/--as ptax|--[a-z-]+/g, (flag) => own[flag] ?? FIELDS[flag] ?? flag);

export function nameAfterFile({ elements: { file, name } }) {
  name.value ||= file.files[0]?.name.replace(/\.\w+$/, "").match(/[\p{L}\d]+/gu)?.join("-").slice(0, 64) ?? "";
}

export function filled(fields) {
  for (const [field, value] of [...fields]) if (value === "") fields.delete(field);
  return fields;
}

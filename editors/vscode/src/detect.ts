// Tells GLSL from the languages that share its file extensions: C# (.cs), F# (.fs) and HLSL (.vsh).

const COMMENTS_AND_STRINGS = /\/\/.*|\/\*[^]*?(?:\*\/|$)|"[^"]*"/g;
const GLSL = /^[ \t]*#[ \t]*version\s+\d|\b(?:[biu]?vec[234]|mat[234]|gl_[A-Z]\w+)\b/m;
/** The start of a declaration in C# or F#. A program in either may hold shaders, or have a type named `vec3`. */
const DOT_NET = /^[ \t]*(?:using|namespace|module|open|let|type|public|internal|static|class|var)[ \t]+[\w(]/m;
const HLSL = /\b(?:cbuffer|SV_\w+)\b|\b(?:float|half)[234](?:x[234])?\s+\w+\s*[:;=(]/;

export function looksLikeGlsl(text: string): boolean {
  const code = text.replace(COMMENTS_AND_STRINGS, " ");
  return GLSL.test(code) && !DOT_NET.test(code) && !HLSL.test(code);
}

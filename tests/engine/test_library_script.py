import json
import subprocess

from annotator.design.libraries import npm
from scoring.engine.render.build import tools
from tests import samples

CHECK = """
import { createRequire } from "node:module";
import { buildSheets } from "./scoring/engine/render/bundler/build-library.mjs";
const [tools, folder] = process.argv.slice(1);
const { script } = await buildSheets(createRequire(`${tools}/`)("esbuild"), { folder, specifiers: ["./library.js"] });
eval(script);
console.log(JSON.stringify([script, globalThis.values]));
"""
VALUES = {
    '"a：b".replace(/[:|：]/, "-")': "a-b",
    r'/^\。$/.test("。")': True,
    r'/^\\。$/.test("\\。")': True,
    '/^[😀-😎]$/u.test("😃")': True,
    'new RegExp(/^年/.source + "月").test("年月")': True,
    "((parts) => parts[0])`é\\n`": "é\n",
    "String.raw`é\\n${1}年`": "é\\n1年",
}


def test_a_library_s_script_means_the_same_in_ascii(tmp_path):
    (tmp_path / "library.js").write_text(f"globalThis.values = [{', '.join(VALUES)}];", encoding="utf-8")
    command = [npm.node(), "--input-type=module", "--eval", CHECK, npm.install(tools()), tmp_path]

    script, values = json.loads(subprocess.check_output(command, cwd=samples.ROOT))

    assert script.isascii()
    assert values == list(VALUES.values())

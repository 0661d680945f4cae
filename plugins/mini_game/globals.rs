//! A mini-game runs each file as a module with a scope of its own, and a web game's scripts share their globals. So each script is
//! wrapped in a function that makes its globals properties of `window`, which the platform's adapter provides.

use std::ops::Range;

use aigrette::refs::TopLevel;

/// The edits that wrap a script whose code lies in `code`. The start takes no line, so line numbers stay.
pub fn wrap(top: &TopLevel, code: Range<usize>) -> Vec<(Range<usize>, String)> {
    // Libraries that see `module` or `define` export themselves there, and make no global.
    let mut start = String::from("(function(module,exports,define){");
    start.extend(top.is_strict.then_some("\"use strict\";"));
    // `var egret` in a second script must not hide what the first has put there.
    start.extend(top.variables.difference(&top.hoisted).map(|name| format!("var {name}=this.{name};")));
    let accessors = |name| format!("[\"{name}\",function(){{return {name}}},function(){{{name}=arguments[0]}}]");
    start += &format!(
        "[{}].forEach(function(g){{var d=Object.getOwnPropertyDescriptor(this,g[0]);\
         if(!d||d.configurable)Object.defineProperty(this,g[0],{{get:g[1],set:g[2],configurable:true}})}},this);",
        Vec::from_iter(top.variables.union(&top.hoisted).map(accessors)).join(",")
    );
    vec![(code.start..code.start, start), (code.end..code.end, "\n}).call(window);\n".to_owned())]
}

# Turns burstline's --help into a manual page. Variables: page, summary, version.
function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    return "\\&" text
}

# Help is laid out in columns where it is indented, and is prose elsewhere.
function set_filling(wanted) {
    if (wanted != filling)
        print wanted ? ".fi" : ".nf"
    filling = wanted
}

function section(title) {
    print ".SH " title
    filling = 1
    current = title
}

BEGIN {
    printf ".TH %s 1 \"\" \"burstline %s\"\n", toupper(page), version
    print ".nh\n.ad l"
    section("NAME")
    print page " \\- " summary
}
/^$/ { is_new_paragraph = 1; next }
current == "NAME" && !/^Usage: / { next }
/^Examples?:$/ { section("EXAMPLES"); is_new_paragraph = 0; next }
{
    if (sub(/^Usage: /, "")) {
        section("SYNOPSIS")
    } else if (is_new_paragraph && current == "SYNOPSIS") {
        section(page == "burstline" ? "COMMANDS" : "DESCRIPTION")
    } else if (is_new_paragraph && current == "EXAMPLES") {
        section("NOTES")
    } else if (is_new_paragraph) {
        print ".PP"
    }
    is_new_paragraph = 0
    set_filling(!/^ /)
    sub(/^  /, "")
    print escaped($0)
}
END {
    section("\"SEE ALSO\"")
    if (page == "burstline")
        print "Each command has a page, such as \\fBburstline\\-analyze\\fR(1)."
    else
        print "\\fBburstline\\fR(1)."
    print "The manual is in " escaped(docdir) "."
}

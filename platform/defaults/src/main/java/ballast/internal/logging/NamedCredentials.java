package ballast.internal.logging;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Masks the value after a name such as password, in JSON, headers, forms and the output of {@code toString()}. It
 * reads each value once and looks around it only so far, so its time is linear.
 */
final class NamedCredentials {

    // Matches suffixes, so that client_secret and X-Api-Key are covered, and token_type is not.
    private static final String NAME = """
            (?: (?<password>pass(?:word|wd|phrase)|pwd) | (?<cookie>cookies?) | (?<authorization>authorization)
              | token | secret | credentials? | session[-_.]?id | client[-_.]?assertion
              | (?:api|access|secret|private|signing|subscription)[-_.]?key )
            (?:[-_.]?(?:hash|value|confirmation))?
            """;
    private static final int FLAGS = Pattern.CASE_INSENSITIVE | Pattern.COMMENTS;
    private static final Pattern WHOLE_NAME = Pattern.compile(NAME + "$", FLAGS);
    private static final Pattern ASSIGNMENT = Pattern.compile(
            NAME + "(?<quote>\\\\*+[\"'])? \\ *+ (?:=>|[:=]) [\\ \\t]*+ (?!(?:null|true|false)(?![^\\s,\\])}]))",
            FLAGS);

    // Where a value has no quotes, its name and its surroundings say where it ends.
    private static final String NEXT_NAME = " ?[\\w.-]{1,64}+";
    private static final Pattern WORD = Pattern.compile("(?:[^\\s&\"',;\\\\\\])}]|[,;\\\\\\])}](?=\\w))++");
    private static final Pattern JSON_NUMBER = Pattern.compile("[^\\s,\\]}]++");
    private static final Pattern PHRASE = Pattern.compile("(?:(?![ &;,]" + NEXT_NAME + "=).)++");
    private static final Pattern COOKIES = Pattern.compile("(?:; *+|\\S)++");
    private static final Pattern SCHEME_AND_WORD =
            Pattern.compile("(?:[A-Za-z][\\w-]{0,30}+ ++(?=\\S))?(?:, ++|\\S)++");
    private static final String OPENERS = "[({";
    private static final String CLOSERS = "])}";
    private static final List<Pattern> FIELD_BY_BRACKET = Stream.of(CLOSERS.split(""))
            .map(closer -> Pattern.compile("(?:(?!," + NEXT_NAME + "[=:]|\\" + closer + "(?!\\w)).)++"))
            .toList();
    // As in "Could not refresh the token: connection refused".
    private static final Pattern PROSE = Pattern.compile("(?<=[A-Za-z] )[A-Za-z]++: [A-Z]?[a-z]{1,15}+(?![^\\s.,])");
    // Longer than the fields before a credential in any ordinary object.
    private static final int LOOK_BACK = 512;

    private final String text;
    private final Matcher assignment;
    private final StringBuilder masked = new StringBuilder();
    private int done;

    private NamedCredentials(String text) {
        this.text = text;
        this.assignment = ASSIGNMENT.matcher(text);
    }

    static boolean isName(String name) {
        return WHOLE_NAME.matcher(name).find();
    }

    static String mask(String text) {
        return new NamedCredentials(text).maskAll();
    }

    private String maskAll() {
        for (int from = 0; assignment.find(from) && assignment.end() < text.length(); ) {
            maskValue(assignment.end());
            from = Math.max(done, assignment.end());
        }
        return done == 0 ? text : masked.append(text, done, text.length()).toString();
    }

    private void maskValue(int start) {
        int open = start + backslashesAt(start);
        if (text.startsWith("\"", open) || text.startsWith("'", open)) {
            int escapes = open - start;
            int end = stringEnd(open, escapes);
            // Spring prints a repeated header as Name:"a", "b".
            while (assignment.group("quote") == null && text.startsWith("\", \"", end)) {
                end = stringEnd(end + "\", ".length(), 0);
            }
            hide(open + 1, end);
        } else if (text.startsWith("[", start) || text.startsWith("{", start)) {
            hide(start + 1, structureEnd(start));
        } else {
            maskBare(start);
        }
    }

    private void maskBare(int start) {
        int name = assignment.start();
        while (name > Math.max(0, assignment.start() - LOOK_BACK) && isNamePart(text.charAt(name - 1))) {
            name--;
        }
        Pattern shape = shapeOfValue(name);
        Matcher value = at(start, shape);
        if (value.lookingAt() && !(shape.equals(WORD) && at(name, PROSE).lookingAt())) {
            hide(start, value.end());
        }
    }

    private Pattern shapeOfValue(int name) {
        char before = name == 0 ? ' ' : text.charAt(name - 1);
        if (assignment.group("quote") != null) {
            return JSON_NUMBER;
        }
        if (before == '?' || before == '&') {
            return WORD;
        }
        int bracket = OPENERS.indexOf(before) >= 0 || text.startsWith(", ", name - 2) ? enclosingBracket(name) : -1;
        if (bracket >= 0) {
            return FIELD_BY_BRACKET.get(bracket);
        }
        if (assignment.group("password") != null) {
            return PHRASE;
        }
        if (assignment.group("cookie") != null) {
            return COOKIES;
        }
        return assignment.group("authorization") != null ? SCHEME_AND_WORD : WORD;
    }

    /** The enclosing bracket's index in {@link #OPENERS}, or -1 if there is none. */
    private int enclosingBracket(int index) {
        int depth = 0;
        for (int i = index - 1; i >= Math.max(0, index - LOOK_BACK); i--) {
            int opener = OPENERS.indexOf(text.charAt(i));
            if (opener >= 0 && depth-- == 0) {
                return opener;
            }
            depth += CLOSERS.indexOf(text.charAt(i)) >= 0 ? 1 : 0;
        }
        return -1;
    }

    /**
     * Where the closing quote begins, or else the end of the text. In JSON that is itself inside a string, the quotes
     * have {@code escapes} backslashes, and each backslash of the value has become {@code 2 * (escapes + 1)}.
     */
    private int stringEnd(int open, int escapes) {
        int backslashes = 0;
        for (int i = open + 1; i < text.length(); i++) {
            if (text.charAt(i) == text.charAt(open) && backslashes % (2 * (escapes + 1)) == escapes) {
                return i - escapes;
            }
            backslashes = text.charAt(i) == '\\' ? backslashes + 1 : 0;
        }
        return text.length();
    }

    private int structureEnd(int open) {
        int depth = 0;
        for (int i = open; i < text.length(); i++) {
            int escapes = backslashesAt(i);
            i += escapes;
            if (text.startsWith("\"", i)) {
                i = stringEnd(i, escapes) + escapes;
            } else if (text.startsWith("[", i) || text.startsWith("{", i)) {
                depth++;
            } else if ((text.startsWith("]", i) || text.startsWith("}", i)) && --depth == 0) {
                return i;
            }
        }
        return text.length();
    }

    private int backslashesAt(int index) {
        int count = 0;
        while (text.startsWith("\\", index + count)) {
            count++;
        }
        return count;
    }

    private Matcher at(int index, Pattern pattern) {
        return pattern.matcher(text).region(index, text.length()).useTransparentBounds(true);
    }

    private void hide(int start, int end) {
        masked.append(text, done, start).append(CredentialMask.MASK);
        done = end;
    }

    private static boolean isNamePart(char c) {
        return Character.isLetterOrDigit(c) || c == '-' || c == '_' || c == '.';
    }
}

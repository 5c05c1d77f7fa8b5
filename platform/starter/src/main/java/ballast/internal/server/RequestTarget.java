package ballast.internal.server;

import java.util.HexFormat;

/**
 * Percent-encodes what browsers and curl leave bare in a path or query, since {@link java.net.URI} refuses it. The
 * request then means what its encoded form would.
 */
final class RequestTarget {

    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private RequestTarget() {}

    /** @param target one character for each byte, as Netty decodes it */
    static String escape(String target) {
        StringBuilder escaped = null;
        int copied = 0;
        boolean inQuery = false;
        for (int i = pathStart(target); i < target.length(); i++) {
            char c = target.charAt(i);
            inQuery |= c == '?';
            boolean illegal = switch (c) {
                case '|', '{', '}', '^', '`', '\\', '"', '<', '>' -> true;
                case '[', ']' -> !inQuery;
                case '%' -> !isHexDigit(target, i + 1) || !isHexDigit(target, i + 2);
                default -> c > 0x7f;
            };
            if (illegal) {
                escaped = escaped == null ? new StringBuilder() : escaped;
                escaped.append(target, copied, i).append('%').append(HEX.toHexDigits((byte) c));
                copied = i + 1;
            }
        }
        return escaped == null
                ? target
                : escaped.append(target, copied, target.length()).toString();
    }

    /** A proxy may send a whole URL, whose host can be in brackets. */
    private static int pathStart(String target) {
        int authority = target.startsWith("/") ? -1 : target.indexOf("://");
        int path = authority < 0 ? 0 : target.indexOf('/', authority + "://".length());
        return path < 0 ? target.length() : path;
    }

    private static boolean isHexDigit(String text, int index) {
        return index < text.length() && HexFormat.isHexDigit(text.charAt(index));
    }
}

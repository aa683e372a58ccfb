package falsework;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** The JSON that Falsework sends, which has no spaces and no objects. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    static Object parse(byte[] message) {
        return new Json(new String(message, StandardCharsets.UTF_8)).value();
    }

    static String quoted(CharSequence text) {
        StringBuilder out = new StringBuilder("\"");
        for (int at = 0; at < text.length(); at++) {
            char next = text.charAt(at);
            if (next >= ' ' && next < 127 && next != '"' && next != '\\') {
                out.append(next);
            } else {
                out.append("\\u").append(Integer.toHexString(0x10000 | next), 1, 5);
            }
        }
        return out.append('"').toString();
    }

    private Object value() {
        if (text.charAt(at) == '"') {
            return string();
        }
        if (text.charAt(at) != '[') {
            return word();
        }
        List<Object> items = new ArrayList<>();
        for (at++; text.charAt(at) != ']'; at += text.charAt(at) == ',' ? 1 : 0) {
            items.add(value());
        }
        at++;
        return items;
    }

    private Object word() {
        int start = at;
        boolean whole = true;
        for (char next; (next = text.charAt(at)) != ',' && next != ']'; at++) {
            whole &= next == '-' || (next >= '0' && next <= '9');
        }
        if (whole && at - start < 19) {
            return Long.parseLong(text, start, at, 10);
        }
        String word = text.substring(start, at);
        switch (word) {
            case "null": return null;
            case "true": return true;
            case "false": return false;
            default: return whole ? new BigInteger(word) : (Object) Double.valueOf(word);
        }
    }

    private String string() {
        StringBuilder out = new StringBuilder();
        for (char next; (next = text.charAt(++at)) != '"'; out.append(next)) {
            if (next != '\\') {
                continue;
            }
            next = text.charAt(++at);
            if (next == 'u') {
                next = (char) Integer.parseInt(text, at + 1, at + 5, 16);
                at += 4;
            } else if ("bfnrt".indexOf(next) >= 0) {
                next = "\b\f\n\r\t".charAt("bfnrt".indexOf(next));
            }
        }
        at++;
        return out.toString();
    }
}

package falsework;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Writes one value, and the program's own objects that it leads to, as a parcel. */
final class Writing {
    private static final int DEEPEST = 100;
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<List<Field>>() {
        @Override
        protected List<Field> computeValue(Class<?> raw) {
            List<Field> fields = new ArrayList<>();
            for (; raw != null && raw.getClassLoader() instanceof Loader; raw = raw.getSuperclass()) {
                for (Field field : raw.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                        field.setAccessible(true);
                        fields.add(field);
                    }
                }
            }
            return fields;
        }
    };

    private final Map<Object, Integer> origins;
    private final Map<Object, Integer> numbers = new IdentityHashMap<>(2);
    private final List<Object> objects = new ArrayList<>();
    private final StringBuilder out = new StringBuilder();

    Writing(Map<Object, Integer> origins) {
        this.origins = origins;
    }

    static List<Field> fields(Class<?> raw) {
        return FIELDS.get(raw);
    }

    String parcel(Object value) throws IllegalAccessException {
        out.append('[');
        write(value, 0);
        out.append(",[");
        for (int at = 0; at < objects.size(); at++) {
            Object object = objects.get(at);
            out.append(at == 0 ? "[" : ",[").append(origins.getOrDefault(object, -1));
            for (Field field : fields(object.getClass())) {
                write(field.getName(), 0);
                write(field.get(object), 0);
            }
            out.append(']');
        }
        return out.append("]]").toString();
    }

    private void write(Object value, int depth) {
        if (depth > DEEPEST) {
            throw new IllegalStateException("the result is nested too deeply, or holds itself");
        }
        if (value instanceof Optional) {
            value = ((Optional<?>) value).orElse(null);
        }
        if (out.charAt(out.length() - 1) != '[') {
            out.append(',');
        }
        boolean own = value != null && value.getClass().getClassLoader() instanceof Loader;
        if (value == null || value instanceof Boolean || (value instanceof Number && !own)) {
            out.append(value);
        } else if (value instanceof CharSequence || value instanceof Character || value instanceof Enum) {
            out.append(Json.quoted(value.toString()));
        } else if (value.getClass().isArray()) {
            out.append('[');
            for (int at = 0, length = Array.getLength(value); at < length; at++) {
                write(Array.get(value, at), depth + 1);
            }
            out.append(']');
        } else if (value instanceof Map) {
            items("dict", ((Map<?, ?>) value).entrySet(), depth);
        } else if (value instanceof Map.Entry) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) value;
            items("tuple", Arrays.asList(entry.getKey(), entry.getValue()), depth);
        } else if (value instanceof Iterable) {
            items(value instanceof Set ? "set" : null, (Iterable<?>) value, depth);
        } else if (own) {
            if (numbers.putIfAbsent(value, objects.size()) == null) {
                objects.add(value);
            }
            out.append("{\"node\":").append(numbers.get(value)).append('}');
        } else {
            items("opaque", List.of(value.getClass().getSimpleName(), value.toString()), depth);
        }
    }

    private void items(String tag, Iterable<?> items, int depth) {
        out.append(tag == null ? "[" : "{\"" + tag + "\":[");
        for (Object item : items) {
            write(item, depth + 1);
        }
        out.append(tag == null ? "]" : "]}");
    }
}

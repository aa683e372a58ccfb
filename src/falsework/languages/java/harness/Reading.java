package falsework;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.math.BigInteger;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/** Makes a request's values into a program's own types. */
final class Reading {
    static final class Unfit extends RuntimeException {
        Unfit(String wanted) {
            super(wanted);
        }
    }

    private static final Class<?>[] USUAL = {
        ArrayList.class, HashSet.class, HashMap.class, LinkedList.class, TreeSet.class, TreeMap.class
    };

    final Map<Object, Integer> origins = new IdentityHashMap<>();
    private final List<?> objects;
    private final Object[] made;
    private final Deque<Integer> unfilled = new ArrayDeque<>();

    Reading(List<?> objects) {
        this.objects = objects;
        made = new Object[objects.size()];
    }

    Object read(Object value, Type type) throws ReflectiveOperationException {
        Class<?> raw = raw(type);
        if (raw == Optional.class) {
            return Optional.ofNullable(read(value, argument(type, 0)));
        }
        if (value == null && !raw.isPrimitive()) {
            return null;
        }
        if (raw.isArray()) {
            return array(expect(value, List.class, "a list"), type, raw);
        }
        if (Map.Entry.class.isAssignableFrom(raw)) {
            return pair(expect(value, List.class, "a pair"), type, raw);
        }
        if (raw.getClassLoader() instanceof Loader) {
            return object(value, raw);
        }
        if (Iterable.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw)) {
            return container(expect(value, List.class, "a list"), type, raw);
        }
        if (value instanceof List && raw == Object.class) {
            return container((List<?>) value, type, List.class);
        }
        return scalar(value, raw);
    }

    /** Fields are filled last, so that a long list needs no deep recursion. */
    void fillObjects() throws ReflectiveOperationException {
        while (!unfilled.isEmpty()) {
            int number = unfilled.pop();
            List<?> source = (List<?>) objects.get(number);
            for (Field field : Writing.fields(made[number].getClass())) {
                for (int at = 0; at < source.size(); at += 2) {
                    if (source.get(at).equals(field.getName())) {
                        field.set(made[number], read(source.get(at + 1), field.getGenericType()));
                    }
                }
            }
        }
    }

    /** An object from its simplest constructor, with zeros and nulls for arguments. */
    static Object blank(Class<?> raw) throws ReflectiveOperationException {
        Constructor<?> simplest = constructor(raw, 0);
        Class<?>[] types = simplest.getParameterTypes();
        Object[] zeros = new Object[types.length];
        for (int at = 0; at < types.length; at++) {
            zeros[at] = Array.get(Array.newInstance(types[at], 1), 0);
        }
        return simplest.newInstance(zeros);
    }

    private static Constructor<?> constructor(Class<?> raw, int count) {
        Constructor<?> best = null;
        for (Constructor<?> one : raw.getDeclaredConstructors()) {
            int distance = Math.abs(one.getParameterCount() - count);
            if (best == null || distance < Math.abs(best.getParameterCount() - count)) {
                best = one;
            }
        }
        if (best == null) {
            throw new Unfit("a class that can be constructed, not " + raw.getSimpleName());
        }
        best.setAccessible(true);
        return best;
    }

    private Object object(Object value, Class<?> raw) throws ReflectiveOperationException {
        if (raw.isEnum()) {
            for (Object constant : raw.getEnumConstants()) {
                if (((Enum<?>) constant).name().equals(value)) {
                    return constant;
                }
            }
        }
        long wanted = expect(value, Long.class, "a " + raw.getSimpleName());
        if (wanted < 0 || wanted >= made.length) {
            throw new Unfit("a type that Falsework can build, not " + raw.getSimpleName());
        }
        int number = (int) wanted;
        if (made[number] == null) {
            Class<?> base = raw.getSuperclass();
            if (base != null && base.getName().equals("java.lang.Record")) {
                made[number] = record((List<?>) objects.get(number), raw);
            } else {
                made[number] = blank(raw);
                unfilled.push(number);
            }
            origins.put(made[number], number);
        }
        return made[number];
    }

    private Object record(List<?> source, Class<?> raw) throws ReflectiveOperationException {
        List<Field> fields = Writing.fields(raw);
        Object[] parts = new Object[fields.size()];
        for (int at = 0; at < parts.length && 2 * at < source.size(); at++) {
            parts[at] = read(source.get(2 * at + 1), fields.get(at).getGenericType());
        }
        return constructor(raw, parts.length).newInstance(parts);
    }

    private Object array(List<?> items, Type type, Class<?> raw) throws ReflectiveOperationException {
        Type inner = type instanceof GenericArrayType
            ? ((GenericArrayType) type).getGenericComponentType() : raw.getComponentType();
        Object array = Array.newInstance(raw.getComponentType(), items.size());
        for (int at = 0; at < items.size(); at++) {
            Array.set(array, at, read(items.get(at), inner));
        }
        return array;
    }

    private Object pair(List<?> items, Type type, Class<?> raw) throws ReflectiveOperationException {
        if (items.size() != 2) {
            throw new Unfit("a pair");
        }
        Object key = read(items.get(0), argument(type, 0));
        Object value = read(items.get(1), argument(type, 1));
        return raw.isInterface()
            ? new AbstractMap.SimpleEntry<>(key, value) : constructor(raw, 2).newInstance(key, value);
    }

    @SuppressWarnings("unchecked")
    private Object container(List<?> items, Type type, Class<?> raw) throws ReflectiveOperationException {
        Class<?> chosen = raw;
        for (int at = 0; at < USUAL.length && chosen.isInterface(); at++) {
            chosen = raw.isAssignableFrom(USUAL[at]) ? USUAL[at] : raw;
        }
        Object container = chosen.getConstructor().newInstance();
        Type first = argument(type, 0);
        for (Object item : items) {
            if (container instanceof Map) {
                Map.Entry<?, ?> entry =
                    (Map.Entry<?, ?>) pair(expect(item, List.class, "a map"), type, Map.Entry.class);
                ((Map<Object, Object>) container).put(entry.getKey(), entry.getValue());
            } else {
                ((Collection<Object>) container).add(read(item, first));
            }
        }
        return container;
    }

    private static Object scalar(Object value, Class<?> raw) {
        if (raw == int.class || raw == Integer.class) return (int) integer(value, 32);
        if (raw == long.class || raw == Long.class) return integer(value, 64);
        if (raw == short.class || raw == Short.class) return (short) integer(value, 16);
        if (raw == byte.class || raw == Byte.class) return (byte) integer(value, 8);
        if (raw == double.class || raw == Double.class) return number(value).doubleValue();
        if (raw == float.class || raw == Float.class) return number(value).floatValue();
        if (raw == boolean.class) return expect(value, Boolean.class, "true or false");
        if (raw == BigInteger.class) return new BigInteger(number(value).toString());
        if (raw == StringBuilder.class) return new StringBuilder(expect(value, String.class, "text"));
        if (raw == char.class || raw == Character.class) {
            if (expect(value, String.class, "a character").length() != 1) {
                throw new Unfit("one character");
            }
            return ((String) value).charAt(0);
        }
        if (value instanceof Long && ((Long) value).intValue() == (Long) value) {
            value = ((Long) value).intValue();
        }
        return expect(value, raw, "a " + raw.getSimpleName());
    }

    /** Bit patterns are written without a sign, so either reading of the width is accepted. */
    private static long integer(Object value, int bits) {
        if (value instanceof BigInteger && bits == 64 && ((BigInteger) value).bitLength() <= 64) {
            return ((BigInteger) value).longValue();
        }
        long whole = expect(value, Long.class, "an integer");
        if (bits < 64 && (whole < -(1L << (bits - 1)) || whole >= 1L << bits)) {
            throw new Unfit("a smaller integer");
        }
        return whole;
    }

    private static Number number(Object value) {
        return expect(value, Number.class, "a number");
    }

    private static <T> T expect(Object value, Class<T> kind, String wanted) {
        if (!kind.isInstance(value)) {
            throw new Unfit(wanted);
        }
        return kind.cast(value);
    }

    private static Type argument(Type type, int at) {
        if (type instanceof WildcardType) {
            return argument(((WildcardType) type).getUpperBounds()[0], at);
        }
        return type instanceof ParameterizedType
            ? ((ParameterizedType) type).getActualTypeArguments()[at] : Object.class;
    }

    private static Class<?> raw(Type type) {
        if (type instanceof Class) return (Class<?>) type;
        if (type instanceof ParameterizedType) return raw(((ParameterizedType) type).getRawType());
        if (type instanceof WildcardType) return raw(((WildcardType) type).getUpperBounds()[0]);
        if (type instanceof GenericArrayType) {
            Class<?> inner = raw(((GenericArrayType) type).getGenericComponentType());
            return Array.newInstance(inner, 0).getClass();
        }
        return Object.class;
    }
}

package falsework;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** The calls of one request. */
final class Calls {
    private final Loader loader;
    private final List<?> request;
    private final Reading reading;
    private final Map<Object, Executable> found = new HashMap<>();
    private Object instance;

    Calls(Loader loader, List<?> request) {
        this.loader = loader;
        this.request = request;
        reading = new Reading((List<?>) request.get(3));
    }

    /** The parcels of the report. */
    String perform() throws ReflectiveOperationException {
        System.setProperty("falsework.secret", request.get(2).toString());
        StringJoiner parcels = new StringJoiner(",", "[", "]");
        Object[] arguments = {};
        for (Object order : (List<?>) request.get(4)) {
            Object target = ((List<?>) order).get(0);
            if (!found.containsKey(target)) {
                found.put(target, find(loader, (String) target));
            }
            arguments = arguments(found.get(target), (List<?>) ((List<?>) order).get(1));
            parcels.add(new Writing(reading.origins).parcel(call(found.get(target), arguments)));
        }
        if ((Boolean) request.get(1)) {
            parcels.add(new Writing(reading.origins).parcel(arguments));
        }
        return parcels.toString();
    }

    /** A target is a class, a name and the parameters' classes, which type variables may blur. */
    static Executable find(Loader loader, String target) throws ReflectiveOperationException {
        String[] parts = target.split(" ", -1);
        Class<?> owner = loader.loadClass(parts[0]);
        boolean constructs = parts[1].equals("<init>");
        int count = parts[2].isEmpty() ? 0 : parts[2].split(",").length;
        Executable best = null;
        for (Executable one : constructs ? owner.getDeclaredConstructors() : owner.getDeclaredMethods()) {
            if ((constructs || one.getName().equals(parts[1])) && one.getParameterCount() == count) {
                StringJoiner classes = new StringJoiner(",");
                for (Class<?> parameter : one.getParameterTypes()) {
                    classes.add(parameter.getSimpleName());
                }
                best = best == null || classes.toString().equals(parts[2]) ? one : best;
            }
        }
        if (best == null) {
            throw new NoSuchMethodException(parts[0] + "." + parts[1]);
        }
        best.setAccessible(true);
        return best;
    }

    private Object[] arguments(Executable target, List<?> given) throws ReflectiveOperationException {
        Type[] types = target.getGenericParameterTypes();
        if (given.size() != types.length) {
            throw new Reading.Unfit(types.length + " value(s)");
        }
        Object[] arguments = new Object[types.length];
        for (int at = 0; at < types.length; at++) {
            arguments[at] = reading.read(given.get(at), types[at]);
        }
        reading.fillObjects();
        return arguments;
    }

    private Object call(Executable target, Object[] arguments) throws ReflectiveOperationException {
        if (target instanceof Constructor) {
            instance = ((Constructor<?>) target).newInstance(arguments);
            return null;
        }
        if (instance == null && !Modifier.isStatic(target.getModifiers())) {
            Constructor<?> constructor = target.getDeclaringClass().getDeclaredConstructor();
            constructor.setAccessible(true);
            instance = constructor.newInstance();
        }
        return ((Method) target).invoke(instance, arguments);
    }
}

import java.io.BufferedReader;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the cases of `assignment: functions`, each on classes loaded anew. See functions/wire.py. */
public final class DeckgraderEvaluator extends ClassLoader {
    private static final int MOST_FRAMES = 30;
    /** The program's classes by name, those of the files handed in first. */
    private static final Map<String, byte[]> CODE = new LinkedHashMap<>();
    private static PrintStream output;

    private final Map<String, Object> variables = new HashMap<>();
    private Iterator<String> words;

    public static void main(String[] arguments) throws IOException {
        List<String> cases = new ArrayList<>();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null;) cases.add(line);
        output = new PrintStream(new FileOutputStream(FileDescriptor.out), true, "UTF-8");
        System.setOut(output);
        if (System.getenv("DECKGRADER_STDERR") == null) System.setErr(output);
        readClasses(Arrays.asList(arguments).subList(Arrays.asList(arguments).indexOf("--") + 1, arguments.length));
        // Asking for CPU time is slow. The clock is no less, which at worst has a case run again.
        long start = System.nanoTime();
        for (String line : cases) {
            say(".", Double.toString((System.nanoTime() - start) / 1000000 / 1000.0));
            DeckgraderRuntime.scriptRand(new int[0], 0);
            new DeckgraderEvaluator().play(line);
            say("$", "");
        }
        Runtime.getRuntime().halt(0);
    }

    private static void readClasses(List<String> sources) throws IOException {
        File folder = new File(new File(sources.get(0)).getParentFile(), "classes");
        List<String> names = new ArrayList<>();
        for (String source : sources) names.add(new File(source).getName().replace(".java", ".class"));
        String[] built = folder.list();
        Arrays.sort(built);
        names.retainAll(Arrays.asList(built));
        names.addAll(Arrays.asList(built));
        for (String name : names) {
            if (name.endsWith(".class"))
                CODE.put(name.replace(".class", ""), Files.readAllBytes(new File(folder, name).toPath()));
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        return CODE.containsKey(name) ? own(name) : super.loadClass(name, resolve);
    }

    private synchronized Class<?> own(String name) {
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : defineClass(name, CODE.get(name), 0, CODE.get(name).length);
    }

    private void play(String line) {
        for (String step : line.split("\t")) {
            words = Arrays.asList(step.split(" ")).iterator();
            try {
                say("=", DeckgraderValues.written(evaluate(words.next())));
            } catch (DeckgraderValues.Refusal refusal) {
                say(refusal.isMissing ? "?missing " : "?misfit ", DeckgraderValues.inHex(refusal.getMessage()));
                return;
            } catch (Throwable error) {
                while (error.getCause() != null
                    && (error instanceof InvocationTargetException || error instanceof ExceptionInInitializerError)) {
                    error = error.getCause();
                }
                report(error);
            }
        }
    }

    private Object evaluate(String word) throws ReflectiveOperationException {
        String text = word.substring(1), name = text.substring(text.indexOf(':') + 1);
        switch (word.charAt(0)) {
        case 'l':
        case 't':
        case 'e':
        case 'd':
            int count = Integer.parseInt(text) * (word.charAt(0) == 'd' ? 2 : 1);
            return new DeckgraderValues.Literal(word.charAt(0), several(count, new ArrayList<String>()));
        case 'v':
            if (variables.containsKey(name)) return variables.get(name);
            if (classNamed(name) != null) return classNamed(name);
            for (String each : CODE.keySet()) {
                for (Field field : own(each).getDeclaredFields()) {
                    if (field.getName().equals(name) && Modifier.isStatic(field.getModifiers()))
                        return field(own(each), name);
                }
            }
            throw new DeckgraderValues.Refusal(true, name);
        case '=': variables.put(name, evaluate(words.next())); return null;
        case 'c': return invoke(functions(name), name, null, text);
        case 'm':
            Object owner = owner(name);
            List<Executable> methods = new ArrayList<>();
            addMethods(owner instanceof Class ? (Class<?>) owner : owner.getClass(), name, methods);
            return invoke(methods, name, owner instanceof Class ? null : owner, text);
        case 'a': return field(owner(name), name);
        case 'x': return DeckgraderValues.entry(owner("entries"), evaluate(words.next()));
        case 'r':
            List<Object> entries = DeckgraderValues.entries(owner("entries"));
            return entries.subList(0, Math.min(entries.size(), (Integer) evaluate(words.next())));
        default: return DeckgraderValues.constant(word.charAt(0), text);
        }
    }

    private Object owner(String member) throws ReflectiveOperationException {
        Object owner = evaluate(words.next());
        if (owner == null) throw new DeckgraderValues.Refusal(false, "null has no ".concat(member));
        return owner instanceof DeckgraderValues.Literal ? DeckgraderValues.as(Object.class, owner, new int[1]) : owner;
    }

    private List<Object> several(int count, List<String> sources) throws ReflectiveOperationException {
        List<Object> values = new ArrayList<>();
        while (values.size() < count) {
            sources.add(words.next());
            values.add(evaluate(sources.get(values.size())));
        }
        return values;
    }

    private Class<?> classNamed(String name) {
        for (String each : CODE.keySet())
            if (each.equals(name) || each.endsWith("$".concat(name))) return own(each);
        return null;
    }

    /** Constructors; else static methods; else methods of a class whose objects need no arguments. */
    private List<Executable> functions(String name) {
        if (classNamed(name) != null) return Arrays.<Executable>asList(classNamed(name).getDeclaredConstructors());
        List<Executable> found = new ArrayList<>(), others = new ArrayList<>();
        for (String each : CODE.keySet()) {
            for (Method method : own(each).getDeclaredMethods()) {
                if (method.getName().equals(name))
                    (Modifier.isStatic(method.getModifiers()) ? found : others).add(method);
            }
        }
        return found.isEmpty() ? others : found;
    }

    private static void addMethods(Class<?> kind, String name, List<Executable> found) {
        if (kind == null) return;
        // A class of the JDK's own is reached through its public interfaces.
        if (Modifier.isPublic(kind.getModifiers()) || CODE.containsKey(kind.getName())) {
            for (Method method : kind.getDeclaredMethods()) {
                boolean isOpen = Modifier.isPublic(method.getModifiers()) || CODE.containsKey(kind.getName());
                if (method.getName().equals(name) && isOpen && !method.isBridge()) found.add(method);
            }
        }
        addMethods(kind.getSuperclass(), name, found);
        for (Class<?> each : kind.getInterfaces()) addMethods(each, name, found);
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        for (Class<?> kind = owner instanceof Class ? (Class<?>) owner : owner.getClass(); kind != null;
            kind = kind.getSuperclass()) {
            for (Field field : kind.getDeclaredFields()) {
                if (!field.getName().equals(name)) continue;
                field.setAccessible(true);
                return field.get(owner);
            }
        }
        throw new DeckgraderValues.Refusal(true, name);
    }

    /** Calls the overload that takes the arguments with the least conversion. */
    private Object invoke(List<Executable> overloads, String name, Object owner, String text)
        throws ReflectiveOperationException {
        if (overloads.isEmpty()) throw new DeckgraderValues.Refusal(true, name);
        List<String> sources = new ArrayList<>();
        List<Object> values = several(Integer.parseInt(text.substring(0, text.indexOf(':'))), sources);
        Executable best = null;
        Object[] arguments = null;
        int least = Integer.MAX_VALUE;
        for (Executable overload : overloads) {
            Type[] types = overload.getGenericParameterTypes();
            if (types.length != values.size()) continue;
            try {
                Object[] converted = new Object[types.length];
                int[] cost = {0};
                for (int i = 0; i < types.length; i++)
                    converted[i] = DeckgraderValues.as(types[i], values.get(i), cost);
                // Reflection lists overloads in no fixed order.
                if (cost[0] > least || (cost[0] == least && !precedes(overload, best))) continue;
                best = overload;
                arguments = converted;
                least = cost[0];
            } catch (DeckgraderValues.Refusal another) {
                continue;
            }
        }
        if (best == null) throw new DeckgraderValues.Refusal(false, signatures(overloads, name));
        // A variable is now the very array or collection, and so shows what the call does to it.
        for (int i = 0; i < arguments.length; i++) {
            boolean isMutable = values.get(i) instanceof DeckgraderValues.Literal
                || arguments[i] instanceof StringBuilder || arguments[i] instanceof char[];
            if (sources.get(i).charAt(0) == 'v' && isMutable) variables.put(sources.get(i).substring(1), arguments[i]);
        }
        best.setAccessible(true);
        if (best instanceof Constructor) return ((Constructor<?>) best).newInstance(arguments);
        if (owner == null && !Modifier.isStatic(best.getModifiers())) owner = madeFor(best);
        return ((Method) best).invoke(owner, arguments);
    }

    private static boolean precedes(Executable one, Executable other) {
        return one.getDeclaringClass() == other.getDeclaringClass() && one.toString().compareTo(other.toString()) < 0;
    }

    private Object madeFor(Executable method) throws ReflectiveOperationException {
        String key = " ".concat(method.getDeclaringClass().getName());
        try {
            Constructor<?> plain = method.getDeclaringClass().getDeclaredConstructor();
            plain.setAccessible(true);
            if (!variables.containsKey(key)) variables.put(key, plain.newInstance());
            return variables.get(key);
        } catch (NoSuchMethodException none) {
            throw new DeckgraderValues.Refusal(false, method.getName().concat(" is not static"));
        }
    }

    private static String signatures(List<Executable> overloads, String name) {
        java.util.Set<String> found = new java.util.TreeSet<>();
        for (Executable overload : overloads) {
            List<String> types = new ArrayList<>();
            for (Type type : overload.getGenericParameterTypes())
                types.add(type.getTypeName().replaceAll("\\w+\\.", ""));
            found.add(name + "(" + String.join(", ", types) + ")");
        }
        return String.join(", ", found);
    }

    private static void report(Throwable error) {
        StringBuilder classes = new StringBuilder("!"), text = new StringBuilder(error.toString().replace('\n', ' '));
        for (Class<?> kind = error.getClass(); kind != null; kind = kind.getSuperclass())
            classes.append(kind.getSimpleName()).append(',');
        text.setLength(Math.min(text.length(), 300));
        StackTraceElement[] frames = error.getStackTrace();
        for (StackTraceElement frame : Arrays.copyOf(frames, Math.min(frames.length, MOST_FRAMES))) {
            text.append("\n\tat ").append(frame.getClassName()).append('.').append(frame.getMethodName());
            text.append('(').append(frame.getFileName()).append(':').append(frame.getLineNumber()).append(')');
        }
        say(classes.append(' ').toString(), DeckgraderValues.inHex(text.toString()));
    }

    private static void say(String head, String text) {
        output.print(new StringBuilder("\036deckgrader ").append(head).append(text).append('\n'));
    }
}

import java.io.File;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Puts the student's static fields back as they were when first loaded, so that no case sees what another left.
 * Loading the classes anew would also throw away their compiled code, for every case.
 */
public final class DeckgraderStatics {
    private interface Undo {
        void run() throws IllegalAccessException;
    }

    private final List<Undo> undo = new ArrayList<>();
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<Object, Boolean>());
    private final Set<Class<?>> own = Collections.newSetFromMap(new IdentityHashMap<Class<?>, Boolean>());

    /** Covers every class that was built with `needed`, which must load. */
    public DeckgraderStatics(Class<?>... needed) throws Exception {
        for (Class<?> kind : needed) Class.forName(kind.getName());
        for (String file : new File(needed[0].getProtectionDomain().getCodeSource().getLocation().toURI()).list()) {
            if (!file.endsWith(".class") || file.startsWith("Deckgrader")) continue;
            try {
                own.add(Class.forName(file.substring(0, file.lastIndexOf('.'))));
            } catch (LinkageError broken) {
                // It fails again where it is used, if it is.
            }
        }
        for (Class<?> kind : own) noteFields(kind, null);
    }

    public void restore() throws IllegalAccessException {
        for (Undo each : undo) each.run();
    }

    /** Those of `owner`, or the static ones if it is null. */
    private void noteFields(Class<?> kind, final Object owner) throws IllegalAccessException {
        for (final Field field : kind.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers()) != (owner == null)) continue;
            field.setAccessible(true);
            final Object value = field.get(owner);
            if (!Modifier.isFinal(field.getModifiers())) undo.add(() -> field.set(owner, value));
            note(value);
        }
    }

    @SuppressWarnings("unchecked")
    private void note(final Object value) throws IllegalAccessException {
        if (value == null || !seen.add(value)) return;
        if (value.getClass().isArray()) {
            final int length = Array.getLength(value);
            final Object copy = Array.newInstance(value.getClass().getComponentType(), length);
            System.arraycopy(value, 0, copy, 0, length);
            undo.add(() -> System.arraycopy(copy, 0, value, 0, length));
            if (value instanceof Object[]) for (Object each : (Object[]) value) note(each);
        } else if (value instanceof Collection) {
            final Collection<Object> now = (Collection<Object>) value;
            final List<Object> copy = new ArrayList<>(now);
            undo.add(() -> restore(now, copy));
            for (Object each : copy) note(each);
        } else if (value instanceof Map) {
            final Map<Object, Object> now = (Map<Object, Object>) value, copy = new LinkedHashMap<>(now);
            undo.add(() -> {
                if (now.equals(copy)) return;
                now.clear();
                now.putAll(copy);
            });
            for (Object each : copy.values()) note(each);
        }
        for (Class<?> kind = value.getClass(); own.contains(kind); kind = kind.getSuperclass()) noteFields(kind, value);
    }

    /** One that has not changed is left alone, as it may be unmodifiable; a list may be of fixed size. */
    private static void restore(Collection<Object> now, List<Object> copy) {
        if (new ArrayList<>(now).equals(copy)) return;
        if (now instanceof List && now.size() == copy.size()) {
            Collections.copy((List<Object>) now, copy);
        } else {
            now.clear();
            now.addAll(copy);
        }
    }
}

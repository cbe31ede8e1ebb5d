import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** Turns a case's constants into what a parameter takes, and a result into words. */
final class DeckgraderValues {
    private static final int MOST_CHARACTERS = 4000000, DEEPEST = 90;
    private static final List<Class<?>> PRIMITIVES = Arrays.<Class<?>>asList(
        int.class, long.class, double.class, float.class, short.class, byte.class, char.class, boolean.class);
    private static final List<Class<?>> BOXES = Arrays.<Class<?>>asList(
        Integer.class, Long.class, Double.class, Float.class, Short.class, Byte.class, Character.class, Boolean.class);

    /** Why a case can't go on: a name is missing, or arguments do not fit. */
    static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;
        final boolean isMissing;

        Refusal(boolean isMissing, String text) {
            super(text, null, false, false);
            this.isMissing = isMissing;
        }
    }

    /** A list, set or map that no parameter has given a type yet. A map's keys and values take turns. */
    static final class Literal {
        final char kind;
        final List<Object> entries;

        Literal(char kind, List<Object> entries) {
            this.kind = kind;
            this.entries = entries;
        }
    }

    private DeckgraderValues() {}

    static Object constant(char letter, String text) {
        if (letter == 'N') return null;
        if (letter == 'f') return Double.valueOf(text);
        if (letter == 'i') {
            BigInteger whole = new BigInteger(text);
            if (whole.bitLength() < 32) return whole.intValue();
            return whole.bitLength() < 64 ? (Object) whole.longValue() : whole;
        }
        if (letter != 's') return letter == 'T';
        byte[] bytes = new byte[text.length() / 2];
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) Integer.parseInt(text.substring(2 * i, 2 * i + 2), 16);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    /** `cost` grows with each conversion. */
    static Object as(Type type, Object value, int[] cost) throws ReflectiveOperationException {
        Class<?> kind = erased(type);
        if (PRIMITIVES.contains(kind) && value != null) kind = BOXES.get(PRIMITIVES.indexOf(kind));
        else if (BOXES.contains(kind) || kind == Object.class) cost[0]++;
        if (value == null ? !kind.isPrimitive() : kind.isInstance(value) && !(value instanceof Literal)) return value;
        cost[0] += 2 + Math.max(0, BOXES.indexOf(kind));
        if (value instanceof Number) return number(kind, (Number) value);
        if (value instanceof Character && kind == String.class) return value.toString();
        if (value instanceof String) return text(kind, (String) value);
        if (value == null) throw new Refusal(false, "");
        boolean isMap = value instanceof Map || (value instanceof Literal && ((Literal) value).kind == 'd');
        List<Object> entries = entries(value);
        if (kind.isArray() && !isMap) {
            Type entry = type instanceof GenericArrayType ? ((GenericArrayType) type).getGenericComponentType()
                                                          : kind.getComponentType();
            Object array = Array.newInstance(kind.getComponentType(), entries.size());
            for (int i = 0; i < entries.size(); i++) Array.set(array, i, as(entry, entries.get(i), cost));
            return array;
        }
        if (isMap) {
            Map<Object, Object> map = fitting(kind, new LinkedHashMap<Object, Object>(), new TreeMap<Object, Object>());
            for (int i = 0; i < entries.size(); i += 2) {
                map.put(as(argument(type, 0), entries.get(i), cost), as(argument(type, 1), entries.get(i + 1), cost));
            }
            return map;
        }
        Collection<Object> list = new ArrayList<>(), set = new LinkedHashSet<>();
        Collection<Object> made = fitting(kind, value instanceof Literal && ((Literal) value).kind == 'e' ? set : list,
            list, set, new LinkedList<Object>(), new TreeSet<Object>(), new Stack<Object>(), new ArrayDeque<Object>());
        for (Object each : entries) made.add(as(argument(type, 0), each, cost));
        return made;
    }

    @SafeVarargs
    private static <T> T fitting(Class<?> kind, T... choices) {
        for (T each : choices)
            if (kind.isInstance(each)) return each;
        throw new Refusal(false, "");
    }

    private static Object number(Class<?> kind, Number value) {
        if (kind == Double.class) return value.doubleValue();
        if (kind == Float.class) return value.floatValue();
        if (kind == BigDecimal.class) return new BigDecimal(value.toString());
        if (value instanceof Double || value instanceof Float) throw new Refusal(false, "");
        BigInteger whole = new BigInteger(value.toString());
        if (kind == BigInteger.class) return whole;
        if (kind == Long.class && whole.bitLength() < 64) return whole.longValue();
        if (kind == Integer.class && whole.bitLength() < 32) return whole.intValue();
        if (kind == Short.class && whole.bitLength() < 16) return whole.shortValue();
        if (kind == Byte.class && whole.bitLength() < 8) return whole.byteValue();
        throw new Refusal(false, "");
    }

    private static Object text(Class<?> kind, String value) {
        if (kind == Character.class && value.length() == 1) return value.charAt(0);
        if (kind == char[].class) return value.toCharArray();
        if (kind == StringBuilder.class) return new StringBuilder(value);
        if (kind.isEnum())
            for (Object each : kind.getEnumConstants())
                if (((Enum<?>) each).name().equals(value)) return each;
        throw new Refusal(false, "");
    }

    private static Class<?> erased(Type type) {
        if (type instanceof ParameterizedType) return erased(((ParameterizedType) type).getRawType());
        if (type instanceof WildcardType) return erased(((WildcardType) type).getUpperBounds()[0]);
        if (type instanceof TypeVariable) return erased(((TypeVariable<?>) type).getBounds()[0]);
        if (type instanceof Class) return (Class<?>) type;
        return Array.newInstance(erased(((GenericArrayType) type).getGenericComponentType()), 0).getClass();
    }

    private static Type argument(Type type, int index) {
        return type instanceof ParameterizedType ? ((ParameterizedType) type).getActualTypeArguments()[index]
                                                 : Object.class;
    }

    static List<Object> entries(Object value) {
        if (value instanceof Literal) return ((Literal) value).entries;
        List<Object> entries = new ArrayList<>();
        if (value instanceof Collection) entries.addAll((Collection<?>) value);
        else if (value.getClass().isArray())
            for (int i = 0; i < Array.getLength(value); i++) entries.add(Array.get(value, i));
        else if (!(value instanceof Map))
            throw new Refusal(false, value.getClass().getSimpleName().concat(" has no entries"));
        else for (Map.Entry<?, ?> each : ((Map<?, ?>) value).entrySet())
                Collections.addAll(entries, each.getKey(), each.getValue());
        return entries;
    }

    static Object entry(Object owner, Object index) {
        if (owner instanceof Map) return ((Map<?, ?>) owner).get(index);
        List<Object> entries = entries(owner instanceof String ? ((String) owner).toCharArray() : owner);
        int at = index instanceof Integer ? (Integer) index : entries.size();
        if (at >= entries.size() || -at > entries.size()) throw new Refusal(false, "there is no entry " + index);
        return entries.get(at < 0 ? at + entries.size() : at);
    }

    static String written(Object value) throws IllegalAccessException {
        StringBuilder words = new StringBuilder();
        return write(value, words, DEEPEST) ? words.toString() : "otoo+large+a+value";
    }

    private static boolean write(Object value, StringBuilder words, int room) throws IllegalAccessException {
        if (words.length() > MOST_CHARACTERS || room == 0) return false;
        if (value instanceof Optional) return write(((Optional<?>) value).orElse(null), words, room);
        Literal several = value == null ? null : several(value);
        if (value == null) words.append('N');
        else if (value instanceof Boolean) words.append((Boolean) value ? 'T' : 'F');
        else if (value instanceof Float) words.append('g').append(value);
        else if (value instanceof Double || value instanceof BigDecimal) words.append('f').append(value);
        else if (value instanceof BigInteger)
            words.append(((BigInteger) value).signum() < 0 ? "i-0x" : "i0x")
                .append(((BigInteger) value).abs().toString(16));
        else if (value instanceof Number && BOXES.contains(value.getClass())) words.append('i').append(value);
        else if (value instanceof Enum) words.append('s').append(inHex(((Enum<?>) value).name()));
        else if (value instanceof char[]) words.append('s').append(inHex(new String((char[]) value)));
        else if (value instanceof CharSequence || value instanceof Character)
            words.append('s').append(inHex(value.toString()));
        else if (several == null) words.append('o').append(value.getClass().getSimpleName().replaceAll("\\$.*", ""));
        else {
            words.append(several.kind).append(several.entries.size() / (several.kind == 'd' ? 2 : 1));
            for (Object each : several.entries)
                if (!write(each, words.append(' '), room - 1)) return false;
        }
        return true;
    }

    private static Literal several(Object value) throws IllegalAccessException {
        if (value instanceof Literal) return (Literal) value;
        if (value instanceof Map) return new Literal('d', entries(value));
        if (value instanceof Collection || value.getClass().isArray())
            return new Literal(value instanceof Set ? 'e' : 'l', entries(value));
        if (value instanceof Map.Entry) return new Literal('t', Arrays.asList(((Map.Entry<?, ?>) value).getKey(), ((Map.Entry<?, ?>) value).getValue()));
        Class<?> parent = value.getClass().getSuperclass();
        if (parent == null || !parent.getName().equals("java.lang.Record")) return null;
        List<Object> fields = new ArrayList<>();
        for (Field field : value.getClass().getDeclaredFields()) {
            field.setAccessible(true);
            if (!Modifier.isStatic(field.getModifiers())) Collections.addAll(fields, field.getName(), field.get(value));
        }
        return new Literal('d', fields);
    }

    static String inHex(String text) {
        StringBuilder digits = new StringBuilder();
        for (byte each : text.getBytes(StandardCharsets.UTF_8))
            digits.append(Character.forDigit(each >> 4 & 15, 16)).append(Character.forDigit(each & 15, 16));
        return digits.toString();
    }
}

// Runs the cases of `assignment: functions`, each in a process of its own. See functions/wire.py.
// C programs get this file too, so it is written in what both languages take.
#include "deckgrader_evaluator.h"

#include <errno.h>
#include <float.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "deckgrader_runtime.h"

#ifdef __cplusplus
#include <cxxabi.h>

#include <iostream>
#include <stdexcept>
#include <typeinfo>
#endif

enum { FINISHED = 113, MOST_PARAMETERS = 32, MOST_VALUES = 400000, DEEPEST = 60, MISFIT = 1 << 24 };

typedef struct Field {
    const char *name;
    size_t offset;
    dg_type *type;
    struct Field *next;
} Field;

struct dg_type {
    enum dg_kind kind;
    size_t size;
    dg_type *of, *next_record;  // what it points to or holds, or a record's base class
    const char *name, *also_called;
    bool is_plain;
    Field *fields;
    void *(*to_base)(void *);
    dg_action *construct;
    dg_pairing *add;
    void (*each)(void *, dg_pairing *, void *);
};

typedef struct Function {
    const char *name, *signature;
    bool is_method;
    void (*thunk)(void **);
    size_t count;
    dg_type *parameters[MOST_PARAMETERS];
    struct Function *next;
} Function;

// `kind` is its letter in a step, `o` for an object of `type` at `address`, or `p` for a pointer to one.
typedef struct Value {
    char kind;
    long double number;
    char *text;
    size_t count, capacity;  // of the text or the entries; a map's keys and values take turns
    struct Value **entries;
    dg_type *type;
    void *address;
} Value;

typedef struct Variable {
    const char *name;
    Value *value;
    struct Variable *next;
} Variable;
// Memory that a case holds to its end. What is `wiped` then must not keep a leak from showing.
typedef struct Held {
    void *address;
    size_t wiped;
    dg_action *destroy;
    struct Held *next;
} Held;

static dg_type *records;
static Function *functions;
static Variable *variables;
static Held *held;
static Value *given;
static char *unread;  // of the step
static FILE *trace;
static jmp_buf case_over;
static size_t values_left;

// ---- Memory and text. A student may define `strlen` or the like, and get it wrong.

static size_t length_of(const volatile char *text, size_t most) {
    size_t length = 0;
    while (length < most && text[length]) length++;
    return length;
}

static bool equal(const char *one, const char *other) {
    while (*one && *one == *other) one++, other++;
    return *one == *other;
}

static void copy(volatile void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++) ((volatile char *)to)[i] = from ? ((const char *)from)[i] : 0;
}

static void *hold(void *address, size_t wiped, dg_action *destroy) {
    Held *entry = (Held *)malloc(sizeof *entry);
    if (!entry || !address) abort();
    entry->address = address, entry->wiped = wiped, entry->destroy = destroy, entry->next = held;
    return (held = entry)->address;
}

// Of just that size, so that the sanitizers see an overrun.
static void *room(size_t size) { return hold(calloc(size + !size, 1), 0, 0); }
#define NEW(kind) ((kind *)room(sizeof(kind)))

static void begin_line(const char *head) {
#ifdef __cplusplus
    std::cout.flush();
#endif
    fflush(stdout);
    fprintf(trace, "\036deckgrader %s", head);
}

static void end_line(void) { fputc('\n', trace), fflush(trace); }
static void put_hex(const char *text, size_t length) {
    while (length--) fprintf(trace, "%02x", (unsigned char)*text++);
}

static void refuse(const char *head, const char *text) {
    begin_line(head), put_hex(text, length_of(text, 1000)), end_line();
    longjmp(case_over, 1);
}

// ---- What a binding tells.

dg_type *deckgrader_type(enum dg_kind kind, size_t size, dg_type *of) {
    dg_type *type = NEW(dg_type);
    type->kind = kind, type->size = size, type->of = of, type->is_plain = kind == DG_PAIR;
    return type;
}

dg_type *deckgrader_record(const char *name) {
    for (dg_type *type = records; type; type = type->next_record)
        if (equal(type->name, name)) return type;
    dg_type *type = deckgrader_type(DG_RECORD, 0, 0);
    type->name = name, type->next_record = records;
    return records = type;
}

void deckgrader_plain(dg_type *type, size_t size, const char *name) {
    type->is_plain = true, type->size = size;
    if (name) type->also_called = name;
}

void deckgrader_field(dg_type *owner, const char *name, size_t offset, dg_type *type) {
    Field **last = &owner->fields;
    for (; *last; last = &(*last)->next)
        if (*name && equal((*last)->name, name)) return;  // another unit has told of it
    *last = NEW(Field);
    (*last)->name = name, (*last)->offset = offset, (*last)->type = type;
}

void deckgrader_base(dg_type *type, dg_type *base, void *(*to_base)(void *)) {
    type->of = base, type->to_base = to_base;
}

dg_type *deckgrader_container(dg_type *type, dg_action *construct, dg_pairing *add,
                              void (*each)(void *, dg_pairing *, void *)) {
    type->construct = construct, type->add = add, type->each = each;
    return type;
}

void deckgrader_function(const char *name, const char *signature, size_t is_method, void (*thunk)(void **), ...) {
    Function *made = NEW(Function);
    va_list types;
    made->name = name, made->signature = signature, made->is_method = is_method, made->thunk = thunk;
    va_start(types, thunk);
    while (made->count < MOST_PARAMETERS && (made->parameters[made->count] = va_arg(types, dg_type *))) made->count++;
    va_end(types);
    made->next = functions, functions = made;
}

// ---- From memory to a value.

static Value *value_of(char kind) {
    Value *value = NEW(Value);
    value->kind = kind;
    return value;
}

static void append(Value *list, Value *entry) {
    if (list->count == list->capacity) {
        Value **more = (Value **)room((list->capacity = 2 * list->capacity + 4) * sizeof *more);
        copy(more, list->entries, list->count * sizeof *more);
        list->entries = more;
    }
    list->entries[list->count++] = entry;
}

static Value *text_of(const char *text, size_t length) {
    Value *value = value_of('s');
    copy(value->text = (char *)room(length + 1), text, value->count = length);
    return value;
}

static Value *object_at(char kind, dg_type *type, void *address) {
    Value *value = value_of(kind);
    value->type = type, value->address = address;
    hold(&value->address, sizeof address, 0);
    return value;
}

static bool is_sequence(const Value *value) { return value->kind == 'l' || value->kind == 't' || value->kind == 'e'; }
static bool is_object(const Value *value) { return value->kind == 'o' || value->kind == 'p'; }

// An array of no fixed count is as long as the value that it holds.
static size_t size_of(const dg_type *type, const Value *value) {
    if (type->kind != DG_ARRAY) return type->size;
    size_t count = type->size ? type->size : value ? value->count + (value->kind == 's') : 0;
    return count * size_of(type->of, value && is_sequence(value) && value->count ? value->entries[0] : 0);
}

#define BY_SIZE(size, sign, action)         \
    if (size == 1) action(sign char);       \
    else if (size == 2) action(sign short); \
    else if (size == 4) action(sign int);   \
    else action(sign long long)
#define BY_TYPE(type, action)                              \
    if (type->kind == DG_SIGNED) {                         \
        BY_SIZE(type->size, signed, action);               \
    } else if (type->kind != DG_FRACTION) {                \
        BY_SIZE(type->size, unsigned, action);             \
    } else if (type->size == sizeof(float)) action(float); \
    else if (type->size == sizeof(double)) action(double); \
    else action(long double)

static Value *read_value(dg_type *type, void *at, const Value *before);

static Value *read_entries(dg_type *type, char *at, size_t count, const Value *before) {
    Value *list = value_of('l');
    for (size_t i = 0; i < count; i++) {
        const Value *entry = before && i < before->count ? before->entries[i] : 0;
        append(list, read_value(type, at, entry));
        at += size_of(type, entry);
    }
    return list;
}

static void read_entry(void *state, void *at) {
    Value *list = (Value *)state;
    if (list->count > MOST_VALUES * (list->kind == 's' ? 10 : 1)) return;
    if (list->kind == 's') return append(list, (Value *)(size_t)*(unsigned char *)at);
    Value *entry = read_value(list->type->of, at, 0);
    if (list->kind == 'd') append(list, entry->entries[0]), append(list, entry->entries[1]);
    else append(list, entry);
}

static Value *fields_of(dg_type *type, char *at) {
    Value *fields = value_of(type->kind == DG_PAIR ? 't' : 'd');
    for (Field *field = type->fields; field; field = field->next) {
        if (fields->kind == 'd') append(fields, text_of(field->name, length_of(field->name, -1)));
        append(fields, read_value(field->type, at + field->offset, 0));
    }
    return fields;
}

// `before` is what an argument held before the call, which tells how much a pointer points to.
static Value *read_value(dg_type *type, void *at, const Value *before) {
    Value *value;
    const Value *list = before && is_sequence(before) ? before : 0;
    switch (type->kind) {
    case DG_CHAR: return text_of((char *)at, 1);
    case DG_RECORD: return object_at('o', type, at);
    case DG_PAIR: return fields_of(type, (char *)at);
    case DG_ARRAY:
        if (type->of->kind == DG_CHAR && !list)
            return text_of((char *)at, length_of((char *)at, size_of(type, before)));
        return read_entries(type->of, (char *)at, list ? list->count : type->size, list);
    case DG_POINTER:
        if (!(at = *(void **)at)) return value_of('N');
        if (list) return read_entries(type->of, (char *)at, list->count, list);
        if (type->of->kind != DG_RECORD) hold(at, 0, 0);  // the caller's to free, so no leak of the function's
        if (type->of->kind == DG_CHAR) return text_of((char *)at, length_of((char *)at, 10 * MOST_VALUES));
        if (!before || (is_object(before) && before->address == at) ||
            (before->kind == 'N' && type->of->kind != DG_POINTER))
            return object_at(before && before->kind == 'o' ? 'o' : 'p', type->of, at);
        if (is_object(before) && type->of->kind == DG_RECORD) return object_at('p', type->of, at);
        return read_value(type->of, at, before->kind == 'N' ? 0 : before);
    case DG_OPTIONAL:
        (value = value_of('l'))->type = type;
        type->each(at, read_entry, value);
        return value->count ? value->entries[0] : value_of('N');
    case DG_STRING:
    case DG_LIST:
    case DG_SET:
    case DG_MAP:
        value = value_of("sled"[type->kind - DG_STRING]);
        value->type = type;
        type->each(at, read_entry, value);
        if (type->kind != DG_STRING) return value;
        value->text = (char *)room(value->count + 1);
        for (size_t i = 0; i < value->count; i++) value->text[i] = (char)(size_t)value->entries[i];
        return value;
    default: value = value_of(type->kind != DG_FRACTION ? 'i' : type->size == sizeof(float) ? 'g' : 'f');
#define READ(kind) value->number = *(kind *)at
        BY_TYPE(type, READ);
        if (type->kind == DG_BOOL) value->kind = value->number ? 'T' : 'F';
        return value;
    }
}

void deckgrader_give(dg_type *type, const void *at, dg_action *destroy) {
    if (destroy) hold((void *)at, 0, destroy);
    given = read_value(type, (void *)at, 0);
}

void deckgrader_give_copy(dg_type *type, const void *at, size_t size) {
    void *own = hold(room(size), size, 0);
    copy(own, at, size);
    deckgrader_give(type, own, 0);
}

// Returns whether it is small enough. Only `for_real` is it written.
static bool write_value(Value *value, int depth, bool for_real) {
    char digits[64];
    if (!values_left-- || depth > DEEPEST) return false;
    if (value->kind == 'o' && value->type->is_plain) value = fields_of(value->type, (char *)value->address);
    if (is_sequence(value) || value->kind == 'd') {
        if (for_real) fprintf(trace, " %c%zu", value->kind, value->count / (value->kind == 'd' ? 2 : 1));
        for (size_t i = 0; i < value->count; i++)
            if (!write_value(value->entries[i], depth + 1, for_real)) return false;
    } else if (for_real) {
        fprintf(trace, " %s", value->kind == 'p' ? "opointer" : value->kind == 'o' ? "oobject" : "");
        if (!is_object(value)) fputc(value->kind, trace);
        if (value->kind == 's') put_hex(value->text, value->count);
        if (value->kind == 'i') fprintf(trace, "%.0Lf", value->number);
        if (value->kind == 'f') fprintf(trace, "%.17g", (double)value->number);
        for (int places = FLT_DIG; value->kind == 'g' && places <= 9; places++) {  // the shortest that is exact
            snprintf(digits, sizeof digits, "%.*g", places, (double)value->number);
            if (places == 9 || strtof(digits, 0) == (float)value->number) return fputs(digits, trace), true;
        }
    }
    return true;
}

// ---- From a value to memory.

// The object's part that is of this type, if it is one.
static void *as_object(const dg_type *type, const Value *value) {
    void *address = value->address;
    for (dg_type *own = is_object(value) ? value->type : 0; own; own = own->to_base ? own->of : 0) {
        bool is_alike = own->kind == type->kind && own->size == type->size && own->kind != DG_RECORD;
        if (own == type || is_alike) return address;
        if (own->to_base) address = own->to_base(address);
    }
    return 0;
}

static Value *for_field(const dg_type *type, const Field *field, const Value *value) {
    size_t index = 0;
    for (const Field *each = type->fields; each != field; each = each->next) index++;
    if (value->kind != 'd') return index < value->count ? value->entries[index] : 0;
    for (size_t i = 0; i < value->count; i += 2)
        if (value->entries[i]->kind == 's' && equal(value->entries[i]->text, field->name)) return value->entries[i + 1];
    return 0;
}

static Value *pair_at(const Value *map, size_t index) {
    Value *pair = value_of('t');
    append(pair, map->entries[index]), append(pair, map->entries[index + 1]);
    return pair;
}

// A tuple that a pointer to a struct is given is that one struct.
static bool is_array_for(const dg_type *of, const Value *value) {
    if (value->kind == 's') return of->kind == DG_CHAR;
    return is_sequence(value) && (value->kind == 'l' || of->kind != DG_RECORD);
}

// How far the value is from what the type holds; MISFIT if it can't hold it.
static long cost(const dg_type *type, const Value *value) {
    long worst = 0, each;
    size_t used = 0;
    switch (type->kind) {
    case DG_REFERENCE: return cost(type->of, value);
    case DG_OPTIONAL: return value->kind == 'N' ? 0 : cost(type->of, value) + 1;
    case DG_CHAR: return value->kind == 's' && value->count == 1 ? 1 : value->kind == 'i' ? 6 : MISFIT;
    case DG_BOOL: return value->kind == 'T' || value->kind == 'F' ? 0 : value->kind == 'i' ? 6 : MISFIT;
    case DG_FRACTION:
        return (value->kind == 'i'                         ? 4
                : value->kind == 'f' || value->kind == 'g' ? 0
                                                           : MISFIT) +
               (type->size != sizeof(double));
    case DG_SIGNED:
    case DG_UNSIGNED: {
        long double half = 1ULL << (8 * type->size - 1), least = type->kind == DG_SIGNED ? -half : 0;
        if (value->kind == 'T' || value->kind == 'F' || (value->kind == 's' && value->count == 1)) return 6;
        if (value->kind != 'i' || value->number < least || value->number >= least + 2 * half) return MISFIT;
        return (type->size != sizeof(int)) + (type->kind != DG_SIGNED);
    }
    case DG_RECORD:
    case DG_PAIR:
        if (is_object(value)) return as_object(type, value) ? value->type != type : MISFIT;
        if (!type->is_plain || !(is_sequence(value) || value->kind == 'd')) return MISFIT;
        for (const Field *field = type->fields; field; field = field->next) {
            const Value *entry = for_field(type, field, value);
            if (entry && (used++, each = cost(field->type, entry)) > worst) worst = each;
        }
        return used == value->count / (value->kind == 'd' ? 2 : 1) ? worst + 1 : MISFIT;
    case DG_POINTER:
        if (value->kind == 'N' || as_object(type->of, value)) return 0;
        if (!is_array_for(type->of, value)) return cost(type->of, value) + 1;
        break;
    case DG_ARRAY:
        if (type->size && value->count > type->size) return MISFIT;
        break;
    case DG_MAP:
        for (size_t i = 0; value->kind == 'd' && i < value->count; i += 2)
            if ((each = cost(type->of, pair_at(value, i))) > worst) worst = each;
        return value->kind == 'd' ? worst : MISFIT;
    default: break;
    }
    if (value->kind == 's') return type->of->kind != DG_CHAR ? MISFIT : type->kind != DG_STRING;
    if (!is_sequence(value) || type->kind == DG_STRING) return MISFIT;
    for (size_t i = 0; i < value->count; i++)
        if ((each = cost(type->of, value->entries[i])) > worst) worst = each;
    return worst + ((type->kind == DG_SET) != (value->kind == 'e'));
}

static void *made_from(dg_type *type, Value *value);

// Into zeroed memory. Without a value it is left as its type starts.
static void place(dg_type *type, Value *value, char *at) {
    if (type->construct) type->construct(at);
    if (type->kind == DG_RECORD || type->kind == DG_PAIR) {
        if (value && is_object(value) && !type->is_plain) refuse("?misfit ", "an object can't be copied into an array");
        if (value && is_object(value)) value = fields_of(type, (char *)as_object(type, value));
        for (Field *field = type->fields; field; field = field->next)
            place(field->type, value ? for_field(type, field, value) : 0, at + field->offset);
    } else if (type->kind == DG_ARRAY) {
        if (value && value->kind == 's') return copy(at, value->text, value->count);
        for (size_t i = 0; i < (type->size ? type->size : value ? value->count : 0); i++) {
            Value *entry = value && i < value->count ? value->entries[i] : 0;
            place(type->of, entry, at);
            at += size_of(type->of, entry);
        }
    } else if (!value) {
        return;
    } else if (type->kind == DG_POINTER) {
        void *target = as_object(type->of, value);
        if (!target && is_array_for(type->of, value)) target = made_from(deckgrader_type(DG_ARRAY, 0, type->of), value);
        else if (!target && (value->kind != 'N' || type->of->kind == DG_POINTER)) target = made_from(type->of, value);
        *(void **)at = target;
    } else if (type->kind == DG_OPTIONAL) {
        if (value->kind != 'N') type->add(at, made_from(type->of, value));
    } else if (type->add) {
        for (size_t i = 0; i < value->count; i += value->kind == 'd' ? 2 : 1)
            if (value->kind == 's') type->add(at, value->text + i);
            else type->add(at, made_from(type->of, value->kind == 'd' ? pair_at(value, i) : value->entries[i]));
    } else {
        long double number = value->kind == 's' ? (unsigned char)value->text[0] : value->number;
        if (type->kind == DG_BOOL) number = number != 0;
#define PLACE(kind) *(kind *)at = (kind)number
        if (type->kind == DG_CHAR) *at = (char)(int)number;
        else BY_TYPE(type, PLACE);
    }
}

static void *made_from(dg_type *type, Value *value) {
    if (type->kind == DG_REFERENCE) return made_from(type->of, value);
    if (type->kind == DG_RECORD && is_object(value)) return as_object(type, value);
    size_t size = size_of(type, value);
    if (type->kind == DG_ARRAY && !type->size && value->kind != 's') {  // its rows may differ in length
        size = 0;
        for (size_t i = 0; i < value->count; i++) size += size_of(type->of, value->entries[i]);
    }
    char *at = (char *)room(size);
    if (type->kind == DG_POINTER && type->of->kind == DG_RECORD) hold(at, size, 0);
    place(type, value, at);
    return at;
}

// ---- Steps.

static char *next_word(void) {
    char *word = unread;
    while (*unread && *unread != ' ') unread++;
    if (*unread) *unread++ = 0;
    return word;
}

static Variable *variable_named(const char *name) {
    Variable *variable = variables;
    while (variable && !equal(variable->name, name)) variable = variable->next;
    return variable;
}

static Value *evaluate(char *word);

static Value *call(const char *name, size_t count, bool is_method) {
    Value *values = value_of('t');
    Variable *sources[MOST_PARAMETERS];
    void *addresses[MOST_PARAMETERS];
    Function *best = 0, *named = 0;
    long least = MISFIT;
    if (count > MOST_PARAMETERS) refuse("?misfit ", "too many arguments");
    while (values->count < count) {
        char *word = next_word();
        sources[values->count] = *word == 'v' ? variable_named(word + 1) : 0;
        append(values, evaluate(word));
    }
    if (is_method && values->entries[0]->kind == 'N') refuse("?misfit ", "the object is a null pointer");
    for (Function *each = functions; each; each = each->next) {
        if (!equal(each->name, name) || each->is_method != is_method) continue;
        if (is_method && cost(each->parameters[0], values->entries[0]) >= MISFIT) continue;
        long total = (named = each)->count == count ? 0 : MISFIT;
        for (size_t i = 0; i < count && total < MISFIT; i++) total += cost(each->parameters[i], values->entries[i]);
        if (total <= least && total < MISFIT) best = each, least = total;
    }
    for (dg_type *type = records; type && !best && !is_method; type = type->next_record)
        if (type->also_called && equal(type->also_called, name)) {
            if (cost(type, values) >= MISFIT) refuse("?misfit ", "the struct has other fields");
            return object_at('o', type, hold(made_from(type, values), type->size, 0));
        }
    if (!best) refuse(named ? "?misfit " : "?missing ", named ? named->signature : name);
    for (size_t i = 0; i < count; i++) addresses[i] = made_from(best->parameters[i], values->entries[i]);
    given = value_of('N');
    deckgrader_before_call(name);
    best->thunk(addresses);
    // A variable shows what the call did to it through a pointer or a reference.
    for (size_t i = 0; i < count; i++) {
        dg_type *type = best->parameters[i];
        Value *before = values->entries[i];
        bool is_reference = type->kind == DG_REFERENCE;
        if (!sources[i] || !(is_reference || type->kind == DG_POINTER) || as_object(type->of, before)) continue;
        if (is_reference && type->of->kind == DG_POINTER && !is_sequence(before)) before = 0;
        if (is_reference || type->of->kind != DG_RECORD || before->kind == 'l' || before->kind == 'N')
            sources[i]->value = read_value(is_reference ? type->of : type, addresses[i], before);
        else sources[i]->value = object_at('o', type->of, hold(*(void **)addresses[i], type->of->size, 0));
    }
    return given;
}

static Value *field_of(Value *owner, const char *name) {
    if (owner->kind == 'N') refuse("?misfit ", "the object is a null pointer");
    for (dg_type *type = is_object(owner) ? owner->type : 0; type; type = type->to_base ? type->of : 0)
        for (Field *field = type->fields; field; field = field->next)
            if (equal(field->name, name))
                return read_value(field->type, (char *)as_object(type, owner) + field->offset, 0);
    if (owner->kind == 't' && owner->count == 2 && (equal(name, "first") || equal(name, "second")))
        return owner->entries[*name == 's'];
    for (size_t i = 0; owner->kind == 'd' && i < owner->count; i += 2)
        if (owner->entries[i]->kind == 's' && equal(owner->entries[i]->text, name)) return owner->entries[i + 1];
    refuse("?missing ", name);
    return 0;
}

// One entry, or with `is_range` that many of the first.
static Value *entries_of(Value *owner, Value *index, bool is_range) {
    for (size_t i = 0; owner->kind == 'd' && !is_range && i < owner->count; i += 2) {
        Value *key = owner->entries[i];
        if (key->kind == index->kind &&
            (key->kind == 's' ? equal(key->text, index->text) : key->number == index->number))
            return owner->entries[i + 1];
    }
    long at = index->kind == 'i' && index->number < MOST_VALUES ? (long)index->number : -MISFIT;
    if (owner->kind == 'p' && at >= 0 && owner->type->size) {
        if (is_range) return read_entries(owner->type, (char *)owner->address, at, 0);
        return read_value(owner->type, (char *)owner->address + at * size_of(owner->type, 0), 0);
    }
    if (owner->kind == 'N' && is_range && !at) return value_of('l');
    if (at < 0) at += owner->count;
    if (is_range && at > (long)owner->count) at = owner->count;
    if (at < 0 || at + !is_range > (long)owner->count || !(is_sequence(owner) || owner->kind == 's'))
        refuse("?misfit ", owner->kind == 'N' ? "the object is a null pointer" : "there is no such entry");
    if (owner->kind == 's') return is_range ? text_of(owner->text, at) : text_of(owner->text + at, 1);
    if (!is_range) return owner->entries[at];
    Value *first = value_of('l');
    while ((long)first->count < at) append(first, owner->entries[first->count]);
    return first;
}

static int digit(char letter) { return letter - (letter > '9' ? 'a' - 10 : '0'); }

static Value *evaluate(char *word) {
    Value *value = value_of(*word);
    char *text = word + 1, *rest;
    size_t count = strtoul(text, &rest, 10);
    Variable *variable = *word == 'v' || *word == '=' ? variable_named(text) : 0;
    switch (*word) {
    case 'T': value->number = 1; break;
    case 'i': value->number = strtold(text, 0); break;
    case 'f': value->number = strtod(text, 0); break;
    case 's':
        value = text_of(0, length_of(text, -1) / 2);
        for (size_t i = 0; i < value->count; i++)
            value->text[i] = (char)(digit(text[2 * i]) << 4 | digit(text[2 * i + 1]));
        break;
    case 'l':
    case 't':
    case 'e':
    case 'd':
        while (value->count < count * (*word == 'd' ? 2 : 1)) append(value, evaluate(next_word()));
        break;
    case 'v':
        if (!variable) refuse("?missing ", text);
        return variable->value;
    case '=':
        value = evaluate(next_word());
        if (!variable)
            variable = NEW(Variable), variable->name = text, variable->next = variables, variables = variable;
        variable->value = value;
        return value_of('N');
    case 'c':
    case 'm': return call(rest + 1, count + (*word == 'm'), *word == 'm');
    case 'a': return field_of(evaluate(next_word()), text);
    case 'x':
    case 'r': value = evaluate(next_word()); return entries_of(value, evaluate(next_word()), *word == 'r');
    }
    return value;
}

static void take_step(void) {
    Value *value = evaluate(next_word());
    values_left = MOST_VALUES;
    bool is_small = write_value(value, 0, false);
    values_left = MOST_VALUES;
    begin_line(is_small ? "=" : "=otoo+large+a+value");
    if (is_small) write_value(value, 0, true);
    end_line();
}

#ifdef __cplusplus
static void report(const std::exception *error) {
    const char *type =
        (const char *)hold(abi::__cxa_demangle(abi::__cxa_current_exception_type()->name(), 0, 0, 0), 0, 0);
    begin_line("!");
    const char *name = type;
    for (const char *at = type; *at && *at != '<'; at++) name = *at == ':' ? at + 1 : name;
    for (; *name && *name != '<' && *name != ' '; name++) fputc(*name, trace);
#define ALSO(kind) \
    if (dynamic_cast<const std::kind *>(error)) fputs("," #kind, trace);
    ALSO(exception)
    ALSO(logic_error) ALSO(invalid_argument) ALSO(domain_error) ALSO(length_error) ALSO(out_of_range)
        ALSO(runtime_error) ALSO(range_error) ALSO(overflow_error)
            ALSO(underflow_error) char text[600];  // as the library words an uncaught one
    snprintf(text, sizeof text, "terminate called after throwing an instance of '%.200s'%s%.200s", type,
             error ? "\n  what():  " : "", error ? error->what() : "");
    fputc(' ', trace), put_hex(text, length_of(text, -1)), end_line();
}
#endif

// Not inlined, so that its stack is stale when leaks are looked for.
__attribute__((noinline)) static void play(char *line) {
    const char *uncaught = getenv("DECKGRADER_UNCAUGHT");
    if (setjmp(case_over)) _exit(FINISHED);
    for (long step = 0; *line; step++) {
        for (unread = line; *line && *line != '\t';) line++;
        if (*line) *line++ = 0;
#ifdef __cplusplus
        if (!uncaught || atol(uncaught) != step) {
            try {
                take_step();
            } catch (const std::exception &error) {
                report(&error);
            } catch (...) {
                report(0);
            }
            continue;
        }
#endif
        (void)uncaught, take_step();
    }
    for (Held *each = held; each; each = each->next)
        if (each->destroy) each->destroy(each->address), each->address = 0;
    for (Held *each = held; each && getenv("DECKGRADER_LEAKS"); each = each->next) copy(each->address, 0, each->wiped);
}

__attribute__((noinline)) static void wipe_stack(void) {
    char stale[1 << 14];
    copy(stale, 0, sizeof stale);
}

int main(void) {
    size_t size = 0, capacity = 1 << 16;
    char *input = (char *)malloc(capacity);
    for (size_t got; input && (got = fread(input + size, 1, capacity - size, stdin));)
        if ((size += got) == capacity) input = (char *)realloc(input, capacity *= 2);
    hold(input, 0, 0);
    trace = deckgrader_in_debugger() ? fopen("/dev/null", "w") : fdopen(dup(1), "w");
    if (deckgrader_in_debugger()) setvbuf(stdout, 0, _IONBF, 0);
    if (!deckgrader_stderr_wanted()) dup2(1, 2);
    for (char *line = input, *end = input; end < input + size; line = ++end) {
        struct rusage used;
        int status = 0;
        while (*end != '\n') end++;
        *end = 0;
        if (deckgrader_in_debugger()) play(line), _exit(0);
        getrusage(RUSAGE_CHILDREN, &used);
        begin_line(".");
        fprintf(trace, "%.3f",
                used.ru_utime.tv_sec + used.ru_stime.tv_sec + (used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6);
        end_line();
        pid_t child = fork();
        if (child < 0) _exit(1);
        if (!child) play(line), wipe_stack(), deckgrader_check_leaks(), _exit(FINISHED);
        while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
        if (WIFSIGNALED(status)) begin_line("#signal "), fprintf(trace, "%d", WTERMSIG(status)), end_line();
        else if (WEXITSTATUS(status) != FINISHED)
            begin_line("#exit "), fprintf(trace, "%d", WEXITSTATUS(status)), end_line();
        begin_line("$"), end_line();
    }
    _exit(0);
}

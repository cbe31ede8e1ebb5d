/* What a binding tells the evaluator: the program's types and functions.
 *
 * It comes after the student's code, in C90 or C++98, under the course's flags and the student's macros.
 * So it includes nothing, gives every name a prefix, and never says `int`, which some students redefine. */
#ifndef DECKGRADER_EVALUATOR_H
#define DECKGRADER_EVALUATOR_H
#pragma GCC system_header

#ifdef __cplusplus
extern "C" {
#endif

typedef __typeof__(sizeof 0) dg_size;
typedef struct dg_type dg_type;
typedef void dg_action(void *);
typedef void dg_pairing(void *, void *);
enum dg_kind {
    DG_SIGNED, DG_UNSIGNED, DG_FRACTION, DG_BOOL, DG_CHAR, DG_POINTER, DG_REFERENCE, DG_ARRAY,
    DG_RECORD, DG_PAIR, DG_STRING, DG_LIST, DG_SET, DG_MAP, DG_OPTIONAL
};

/* The size of an array is its count, or 0 if that is not fixed. */
dg_type *deckgrader_type(enum dg_kind, dg_size, dg_type *dg_of);
#define DG_NUMBER(dg_t) deckgrader_type( \
    (dg_t)2 == 1 ? DG_BOOL : (dg_t)0.5 != 0 ? DG_FRACTION : (dg_t)-1 < 0 ? DG_SIGNED : DG_UNSIGNED, sizeof(dg_t), 0)

/* The one struct or class of this name. */
dg_type *deckgrader_record(const char *);
/* It is nothing but its fields, so it can be made from them and is shown as them. */
void deckgrader_plain(dg_type *, dg_size, const char *dg_also_called);
void deckgrader_field(dg_type *, const char *, dg_size dg_offset, dg_type *);
void deckgrader_base(dg_type *, dg_type *dg_base, void *(*dg_to_base)(void *));
dg_type *deckgrader_container(dg_type *, dg_action *dg_construct, dg_pairing *dg_add,
                              void (*dg_each)(void *, dg_pairing *, void *));

/* The thunk gets the address of each argument. A method's object is the first. The types end with a null one. */
void deckgrader_function(const char *, const char *dg_signature, dg_size dg_is_method, void (*dg_thunk)(void **), ...);
/* For a thunk to give its result: one to be copied, or one that stays until any `dg_destroy` is called. */
void deckgrader_give_copy(dg_type *, const void *, dg_size);
void deckgrader_give(dg_type *, const void *, dg_action *dg_destroy);

#ifdef __cplusplus
}

#undef begin
#undef end
#undef first
#undef second
#undef insert
#undef push_back

struct dg_place { void *dg_address; };
inline void *operator new(dg_size, dg_place dg_at) { return dg_at.dg_address; }

#define DG_HAS(dg_member) template <class dg_t> struct dg_has_##dg_member { \
    template <class dg_u> static char dg_test(typename dg_u::dg_member *); \
    template <class dg_u> static long dg_test(...); \
    enum { dg_holds = sizeof(dg_test<dg_t>(0)) == 1 }; };
DG_HAS(allocator_type) DG_HAS(traits_type) DG_HAS(key_type) DG_HAS(mapped_type) DG_HAS(first_type)

template <class dg_t> struct dg_kind_of {
    static const dg_kind dg_value = __is_enum(dg_t) ? DG_SIGNED : dg_has_first_type<dg_t>::dg_holds ? DG_PAIR
        : !dg_has_allocator_type<dg_t>::dg_holds ? DG_RECORD : dg_has_mapped_type<dg_t>::dg_holds ? DG_MAP
        : dg_has_key_type<dg_t>::dg_holds ? DG_SET : dg_has_traits_type<dg_t>::dg_holds ? DG_STRING : DG_LIST;
};

template <class dg_t> struct dg_described;

/* The standard containers, known by their members. */
template <class dg_t, dg_kind dg_k> struct dg_by_kind {
    typedef typename dg_t::value_type dg_entry;
    template <bool> struct dg_is_keyed {};
    static void dg_put(dg_t &dg_to, dg_entry &dg_e, dg_is_keyed<true>) { dg_to.insert(dg_e); }
    static void dg_put(dg_t &dg_to, dg_entry &dg_e, dg_is_keyed<false>) { dg_to.push_back(dg_e); }
    static void dg_add(void *dg_to, void *dg_e) {
        dg_put(*(dg_t *)dg_to, *(dg_entry *)dg_e, dg_is_keyed<dg_k == DG_SET || dg_k == DG_MAP>());
    }
    static void dg_construct(void *dg_p) { dg_place dg_at = {dg_p}; new (dg_at) dg_t; }
    static void dg_each(void *dg_p, dg_pairing *dg_visit, void *dg_state) {
        const dg_t &dg_all = *(dg_t *)dg_p;
        for (typename dg_t::const_iterator dg_i = dg_all.begin(); dg_i != dg_all.end(); ++dg_i) {
            const dg_entry &dg_e = *dg_i;
            dg_visit(dg_state, (void *)&dg_e);
        }
    }
    static dg_type *dg_get() {
        dg_type *dg_made = deckgrader_type(dg_k, sizeof(dg_t), dg_described<dg_entry>::dg_get());
        return deckgrader_container(dg_made, dg_construct, dg_add, dg_each);
    }
};
template <class dg_t> struct dg_by_kind<dg_t, DG_SIGNED> {
    static dg_type *dg_get() { return deckgrader_type(DG_SIGNED, sizeof(dg_t), 0); }
};
template <class dg_t> struct dg_by_kind<dg_t, DG_RECORD> {
    static dg_type *dg_get() { return deckgrader_record(__PRETTY_FUNCTION__); }
};
#define DG_FIELD(dg_owner, dg_t, dg_name) deckgrader_field(dg_owner, #dg_name, (dg_size)&((dg_t *)64)->dg_name - 64, \
    dg_described<__typeof__(((dg_t *)64)->dg_name)>::dg_get())
template <class dg_t> struct dg_by_kind<dg_t, DG_PAIR> {
    static dg_type *dg_get() {
        dg_type *dg_made = deckgrader_type(DG_PAIR, sizeof(dg_t), 0);
        DG_FIELD(dg_made, dg_t, first), DG_FIELD(dg_made, dg_t, second);
        return dg_made;
    }
};

template <class dg_t> struct dg_described : dg_by_kind<dg_t, dg_kind_of<dg_t>::dg_value> {};
template <class dg_t> struct dg_described<const dg_t> : dg_described<dg_t> {};
#define DG_DESCRIBED(dg_made) { static dg_type *dg_get() { return dg_made; } };
#define DG_OF dg_described<dg_t>::dg_get()
template <class dg_t> struct dg_described<dg_t *> DG_DESCRIBED(deckgrader_type(DG_POINTER, sizeof(void *), DG_OF))
template <class dg_t> struct dg_described<dg_t &> DG_DESCRIBED(deckgrader_type(DG_REFERENCE, 0, DG_OF))
template <class dg_t, dg_size dg_n> struct dg_described<dg_t[dg_n]> DG_DESCRIBED(deckgrader_type(DG_ARRAY, dg_n, DG_OF))
template <class dg_t, dg_size dg_n> struct dg_described<const dg_t[dg_n]> : dg_described<dg_t[dg_n]> {};
template <> struct dg_described<char> DG_DESCRIBED(deckgrader_type(DG_CHAR, 1, 0))
#define DG_IS_NUMBER(dg_t) template <> struct dg_described<dg_t> DG_DESCRIBED(DG_NUMBER(dg_t))
DG_IS_NUMBER(bool) DG_IS_NUMBER(float) DG_IS_NUMBER(double) DG_IS_NUMBER(long double) DG_IS_NUMBER(signed char)
DG_IS_NUMBER(unsigned char) DG_IS_NUMBER(short) DG_IS_NUMBER(unsigned short) DG_IS_NUMBER(signed) DG_IS_NUMBER(unsigned)
DG_IS_NUMBER(long) DG_IS_NUMBER(unsigned long) DG_IS_NUMBER(long long) DG_IS_NUMBER(unsigned long long)

/* These three are known only by name, so only if the program has included them. */
#if __cplusplus >= 201103L && (defined _GLIBCXX_ARRAY || defined _LIBCPP_ARRAY)
template <class dg_t, dg_size dg_n> struct dg_described<std::array<dg_t, dg_n>> : dg_described<dg_t[dg_n]> {};
#endif
#if __cplusplus >= 201103L && (defined _GLIBCXX_TUPLE || defined _LIBCPP_TUPLE)
template <class... dg_ts> struct dg_described<std::tuple<dg_ts...>> {
    typedef std::tuple<dg_ts...> dg_all;
    template <dg_size> static dg_type *dg_with(dg_type *dg_made) { return dg_made; }
    template <dg_size dg_i, class dg_t, class... dg_rest> static dg_type *dg_with(dg_type *dg_made) {
        deckgrader_field(dg_made, "", (dg_size)&std::get<dg_i>(*(dg_all *)64) - 64, DG_OF);
        return dg_with<dg_i + 1, dg_rest...>(dg_made);
    }
    static dg_type *dg_get() { return dg_with<0, dg_ts...>(deckgrader_type(DG_PAIR, sizeof(dg_all), 0)); }
};
#endif
#if __cplusplus >= 201703L && (defined _GLIBCXX_OPTIONAL || defined _LIBCPP_OPTIONAL)
template <class dg_t> struct dg_described<std::optional<dg_t>> {
    typedef std::optional<dg_t> dg_maybe;
    static void dg_construct(void *dg_p) { new (dg_place{dg_p}) dg_maybe; }
    static void dg_add(void *dg_to, void *dg_e) { ((dg_maybe *)dg_to)->emplace(*(dg_t *)dg_e); }
    static void dg_each(void *dg_p, dg_pairing *dg_visit, void *dg_state) {
        if (*(dg_maybe *)dg_p) dg_visit(dg_state, (void *)&**(dg_maybe *)dg_p);
    }
    static dg_type *dg_get() {
        dg_type *dg_made = deckgrader_type(DG_OPTIONAL, sizeof(dg_maybe), DG_OF);
        return deckgrader_container(dg_made, dg_construct, dg_add, dg_each);
    }
};
#endif

/* Given as `void(int values[])`, so that a parameter can be pasted as it is written. */
template <class dg_f> struct dg_parameter;
template <class dg_t> struct dg_parameter<void(dg_t)> : dg_described<dg_t> {
    static dg_t &dg_at(void *dg_p) { return *(dg_t *)dg_p; }
};
template <class dg_t> struct dg_parameter<void(dg_t &)> : dg_described<dg_t &> {
    static dg_t &dg_at(void *dg_p) { return *(dg_t *)dg_p; }
};
#if __cplusplus >= 201103L
template <class dg_t> struct dg_parameter<void(dg_t &&)> : dg_described<dg_t> {
    static dg_t &&dg_at(void *dg_p) { return static_cast<dg_t &&>(*(dg_t *)dg_p); }
};
#endif
#if __cplusplus >= 201703L && (defined _GLIBCXX_STRING_VIEW || defined _LIBCPP_STRING_VIEW)
template <> struct dg_parameter<void(std::string_view)> : dg_parameter<void(const char *)> {};
#endif

template <class dg_t> struct dg_same { typedef dg_t dg_it; };
template <class dg_t> void dg_delete(void *dg_p) { delete (dg_t *)dg_p; }
template <class dg_t> void dg_give_own(dg_t *dg_p) { deckgrader_give(DG_OF, dg_p, dg_delete<dg_t>); }
template <class dg_t> void dg_give_reference(dg_t &dg_r) { deckgrader_give(DG_OF, &dg_r, 0); }
template <class dg_t, class dg_b> void *dg_to_base(void *dg_p) { return (dg_b *)(dg_t *)dg_p; }
#endif

#endif

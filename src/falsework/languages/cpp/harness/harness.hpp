// Converts between a request's values and a program's own types.
//
// It includes nothing, so that it can hide no missing #include, and knows containers by what they
// can do. The names that a driver uses begin with fw_, out of the way of the program's macros.
struct fw_visitor {};

// The probe of native/coverage.py. It returns true.
extern "C" int fw_hit(int probe);

namespace falsework {

using Size = decltype(sizeof 0);
struct Value;
using Fill = void (*)(const Value&, void*);
using Action = void (*)(void*);

[[noreturn]] void unfit(const char* wanted);
bool is_null(const Value&);
bool is_text(const Value&);
bool truth(const Value&);
long long integer(const Value&, Size bytes);
double real(const Value&);
const char* text(const Value&, Size& length);
Size length(const Value&);
const Value& item(const Value&, Size at);
const Value& argument(Size at);
const Value& object(const Value& number);
const Value* field(const Value& object, const char* name);
void* made(const Value& number, void* (*make)(), Fill);
void fill_objects();
void remember_array(const void*, Size length);
long long array_length(const void*);
void at_end(void*, Action);
void report_later(void*, Action);
void*& instance();

void open(const char* tag = nullptr);
void close(bool tagged = false);
void put_word(const char*);
void put_integer(long long);
void put_unsigned(unsigned long long);
void put_real(double, int digits);
void put_text(const char*, Size);
void put_text(const char*);
// The action writes the fields. It is given `context`, or else the object.
void put_object(const void*, Action, bool in_place, void* context = nullptr);
// Whether an argument leads to memory that the call has freed. In an answer, that fails the call.
bool is_freed(const void*, Size);

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
template <class T> struct Plain { using type = T; };
template <class T> struct Plain<T&> : Plain<T> {};
template <class T> struct Plain<T&&> : Plain<T> {};
template <class T> struct Plain<const T> : Plain<T> {};
template <class T> using plain = typename Plain<T>::type;
template <class T> struct Pointee { using type = void; };
template <class T> struct Pointee<T*> : Plain<T> {};

template <class T> void read(const Value&, T&);
template <class T> void write(const T&);

struct Reader : fw_visitor {
    const Value& source;
    template <class T> void operator()(const char* name, T& slot) {
        if (const Value* value = field(source, name)) falsework::read(*value, slot);
        else if constexpr (!same<typename Pointee<T>::type, void>) slot = nullptr;
    }
};

struct Writer : fw_visitor {
    template <class T> void operator()(const char* name, T& slot) {
        put_text(name);
        falsework::write(slot);
    }
};

template <class T> concept Record = requires(Writer& writer, T& it) { fw_fields(writer, it); };
template <class T> concept Real = same<T, float> || same<T, double> || same<T, long double>;
template <class T> concept Whole = __is_enum(T) || (!__is_class(T) && requires(T it) { it % it; });
template <class T> concept Text = same<plain<typename T::traits_type::char_type>, char>;
template <class T> concept Pair = requires { typename T::second_type; };
template <class T> concept Range = requires(T& it) { it.begin() != it.end(); };
template <class T> concept Tuple = !Range<T> && requires(T& it) { get<0>(it); };
template <class T> concept Optional = requires(T& it) { it.has_value(); *it; };
template <class T> concept Map = requires { typename T::mapped_type; };
template <class T> concept Set = requires { typename T::key_type; };
template <class T> concept Unique = requires(T& it) { it.insert(*it.begin()).second; };
template <class T> concept Adapter = requires { typename T::container_type; };

template <class T> struct Opened : T { using T::c; };

template <class T> void* make() {
    if constexpr (requires { new T(); }) return new T();
    else if constexpr (requires { new T({}, {}); }) return new T({}, {});
    else if constexpr (requires { new T({}, {}, {}); }) return new T({}, {}, {});
    else if constexpr (requires { new T(""); }) return new T("");
    else if constexpr (requires { new T(0); }) return new T(0);
    else unfit("a class that can be constructed");
}

template <class T> void destroy(void* it) { delete static_cast<T*>(it); }
template <class T> void write_erased(void* it) { falsework::write(*static_cast<T*>(it)); }

template <class T> void read_fields(const Value& source, void* it) {
    Reader reader{{}, source};
    fw_fields(reader, *static_cast<T*>(it));
}

template <class T> void write_fields(void* it) {
    Writer writer;
    fw_fields(writer, *static_cast<T*>(it));
}

template <class T> T* read_pointer(const Value& value) {
    if (is_null(value)) return nullptr;
    if constexpr (Record<T>) {
        return static_cast<T*>(made(value, make<T>, read_fields<T>));
    } else if constexpr (same<T, char>) {
        Size size;
        const char* given = text(value, size);
        return static_cast<char*>(__builtin_memcpy(new char[size + 1], given, size + 1));
    } else if constexpr (requires { new T[1](); }) {
        Size size = length(value);
        T* array = new T[size]();
        for (Size at = 0; at < size; ++at) falsework::read(item(value, at), array[at]);
        remember_array(array, size);
        return array;
    } else {
        unfit("a type that Falsework can build");
    }
}

template <class T> void read_range(const Value& value, T& it) {
    using Item = typename T::value_type;
    Size size = length(value), at = 0;
    if constexpr (Map<T>) {
        for (; at < size; ++at) {
            typename T::key_type key{};
            typename T::mapped_type mapped{};
            falsework::read(item(item(value, at), 0), key);
            falsework::read(item(item(value, at), 1), mapped);
            it.emplace(key, mapped);
        }
    } else if constexpr (Set<T> || Record<Item> && requires(Item& one) { it.push_back(one); }) {
        for (; at < size; ++at) {
            Item* one = static_cast<Item*>(make<Item>());
            falsework::read(item(value, at), *one);
            it.insert(it.end(), *one);
            delete one;
        }
    } else {
        // Sized exactly, so that one step past the end is outside the allocation.
        if constexpr (requires { it.clear(); }) it = T(size);
        else if (size != it.size()) unfit("a list of the array's length");
        for (auto&& slot : it) {
            if constexpr (same<Item, bool>) slot = truth(item(value, at++));
            else falsework::read(item(value, at++), slot);
        }
    }
}

template <class T> void read(const Value& value, T& it) {
    using Target = typename Pointee<T>::type;
    if constexpr (same<T, bool>) {
        it = truth(value);
    } else if constexpr (same<T, char>) {
        Size size;
        it = *text(value, size);
        if (size != 1) unfit("one ASCII character");
    } else if constexpr (Real<T>) {
        it = static_cast<T>(real(value));
    } else if constexpr (Whole<T>) {
        it = static_cast<T>(integer(value, sizeof it));
    } else if constexpr (!same<Target, void>) {
        it = read_pointer<Target>(value);
    } else if constexpr (Record<T>) {
        read_fields<T>(object(value), &it);
    } else if constexpr (Text<T>) {
        Size size;
        const char* given = text(value, size);
        it = T(given, size);
    } else if constexpr (Pair<T>) {
        falsework::read(item(value, 0), it.first);
        falsework::read(item(value, 1), it.second);
    } else if constexpr (Optional<T>) {
        if (!is_null(value)) falsework::read(value, it.emplace());
    } else if constexpr (Adapter<T>) {
        typename T::container_type items;
        falsework::read(value, items);
        for (auto& one : items) it.push(one);
    } else if constexpr (Range<T>) {
        read_range(value, it);
    } else if constexpr (Tuple<T>) {
        Size at = 0;
        apply([&](auto&... parts) { (falsework::read(item(value, at++), parts), ...); }, it);
    } else {
        unfit("a type that Falsework can build");
    }
}

inline void write_opaque() {
    open("opaque");
    put_text("object");
    put_text("of a type that is not plain data");
    close(true);
}

template <class T> void write_pointer(const T* it) {
    if (!it) return put_word("null");
    if constexpr (Record<T>) {
        if (is_freed(it, sizeof(T))) put_word("null");
        else put_object(it, write_fields<T>, false);
    } else if constexpr (same<T, char>) {
        if (is_freed(it, 1)) put_word("null");
        else put_text(it);
    } else if (long long size = array_length(it); size >= 0) {
        if (size && is_freed(it, 1)) return put_word("null");
        open();
        for (long long at = 0; at < size; ++at) falsework::write(it[at]);
        close();
    } else {
        write_opaque();
    }
}

template <class T> void write_range(const T& it) {
    const char* tag = Map<T> ? "dict" : Set<T> && Unique<T> ? "set" : nullptr;
    open(tag);
    for (const auto& one : it) falsework::write<typename T::value_type>(one);
    close(tag);
}

template <class T> void write(const T& it) {
    using Target = typename Pointee<T>::type;
    if constexpr (same<plain<T>, bool>) {
        put_word(it ? "true" : "false");
    } else if constexpr (same<plain<T>, char>) {
        put_text(&it, 1);
    } else if constexpr (Real<T>) {
        put_real(static_cast<double>(it), same<T, float> ? 7 : 17);
    } else if constexpr (Whole<T>) {
        if (it > T()) put_unsigned(static_cast<unsigned long long>(it));
        else put_integer(static_cast<long long>(it));
    } else if constexpr (!same<Target, void>) {
        write_pointer<Target>(it);
    } else if constexpr (Record<T>) {
        put_object(&it, write_fields<T>, true);
    } else if constexpr (Text<T>) {
        put_text(it.data(), it.size());
    } else if constexpr (Pair<T>) {
        open("tuple");
        falsework::write(it.first);
        falsework::write(it.second);
        close(true);
    } else if constexpr (Optional<T>) {
        if (it.has_value()) falsework::write(*it);
        else put_word("null");
    } else if constexpr (Adapter<T>) {
        falsework::write(it.*&Opened<T>::c);
    } else if constexpr (Range<T>) {
        write_range(it);
    } else if constexpr (Tuple<T>) {
        open("tuple");
        apply([](const auto&... parts) { (falsework::write(parts), ...); }, it);
        close(true);
    } else {
        write_opaque();
    }
}

// An argument lasts to the end of the input, since a constructor may keep a reference to it.
template <class Declared> plain<Declared>& fw_take(Size at) {
    using T = plain<Declared>;
    T* it = static_cast<T*>(make<T>());
    at_end(it, destroy<T>);
    falsework::read(argument(at), *it);
    fill_objects();
    report_later(it, write_erased<T>);
    return *it;
}

template <class T> void fw_keep(T* it) {
    instance() = it;
    at_end(it, destroy<T>);
}

template <class T> T* fw_self() {
    if (!instance()) {
        if constexpr (requires { new T(); }) fw_keep(new T());
        else unfit("a class that can be constructed without arguments");
    }
    return static_cast<T*>(instance());
}

// `call(), fw_result()` reports what the call returns, and is still well formed if that is void.
struct fw_result {};
void put_objects();
template <class T> void operator,(const T& value, fw_result) {
    falsework::write(value);
    put_objects();
}

struct fw_target {
    const char* name;
    void (*call)();
};

// Answers requests and never returns, unless the program is to run its own main.
bool fw_serve(const fw_target* targets);
long long fw_secret();

}  // namespace falsework

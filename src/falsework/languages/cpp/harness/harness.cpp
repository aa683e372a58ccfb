// The part of the harness that is built once: the channel, JSON, the clock and the loop.
// native/wire.py describes the messages.
#include "harness.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>
#include <unordered_map>
#include <vector>

__attribute__((weak)) int main() { return 1; }

namespace falsework {

struct Value {
    enum Kind { Null, Truth, Integer, Huge, Real, Text, List } kind = Null;
    long long whole = 0;
    double real = 0;
    std::string text;
    std::vector<Value> items;
};

namespace {

constexpr int CHANNEL = 3;

struct Unfit { const char* wanted; };
struct Dangling {};
struct Pending { void* it; Action action; void* context = nullptr; };
struct Unfilled { const Value* source; void* it; Fill fill; };

struct Input {
    const Value* objects = nullptr;
    const Value* arguments = nullptr;
    long long secret = 0;
    void* instance = nullptr;
    std::vector<void*> made;
    std::vector<Unfilled> unfilled;
    std::unordered_map<const void*, long long> origins, lengths, numbers;
    std::vector<Pending> cleanups, reported, unwritten;
    std::string out;
    bool parcel_done = false;
    bool has_result = false;
    bool forgives_freed = false;
};

Input* now;

// native/observations.py reads this record and the printed text from their files.
struct Lines {
    unsigned last_probe;
    unsigned char hit[65532];
};

Lines unshared_lines;
Lines* lines = &unshared_lines;
int nowhere;

// The sanitizers' functions are looked up, since a build may lack them, and Apple's linker refuses
// a weak symbol that nothing defines.
void (*print_stack_trace)();
void* (*first_poisoned)(const void*, Size);

// Runs before the program's globals are made, whose lines count too.
__attribute__((constructor(101))) void prepare() {
    print_stack_trace = reinterpret_cast<void (*)()>(
        dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace"));
    first_poisoned = reinterpret_cast<decltype(first_poisoned)>(
        dlsym(RTLD_DEFAULT, "__asan_region_is_poisoned"));
    if (const char* name = std::getenv("FALSEWORK_LINES")) {
        int file = ::open(name, O_RDWR | O_CREAT, 0600);
        if (file < 0 || ftruncate(file, sizeof(Lines))) return;
        void* shared = mmap(nullptr, sizeof(Lines), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (shared != MAP_FAILED) lines = static_cast<Lines*>(shared);
        ::close(file);
    }
}

std::string parse_text(const char*& at) {
    std::string text;
    for (++at; *at != '"'; ++at) {
        if (*at != '\\') {
            text += *at;
        } else if (*++at == 'u') {  // only control characters are escaped so
            text += static_cast<char>(std::strtol(std::string(at + 1, 4).c_str(), nullptr, 16));
            at += 4;
        } else {
            const char* escapes = "b\bf\fn\nr\rt\t";
            const char* found = std::strchr(escapes, *at);
            text += found ? found[1] : *at;
        }
    }
    ++at;
    return text;
}

void parse_number(const char*& at, Value& value) {
    const char* digits = at + (*at == '-');
    const char* after = digits;
    while (*after >= '0' && *after <= '9') ++after;
    char* end;
    if (after == digits || *after == '.' || *after == 'e') {
        value.kind = Value::Real;
        value.real = std::strtod(at, &end);
    } else {
        errno = 0;
        value.whole = *at == '-' ? std::strtoll(at, &end, 10) : std::strtoull(at, &end, 10);
        value.kind = errno ? Value::Huge : Value::Integer;
        value.real = after - digits < 16 ? value.whole : std::strtod(at, nullptr);
    }
    at = end;
}

void parse(const char*& at, Value& value) {
    if (*at == '[') {
        value.kind = Value::List;
        for (++at; *at != ']'; at += *at == ',') parse(at, value.items.emplace_back());
        ++at;
    } else if (*at == '"') {
        value.kind = Value::Text;
        value.text = parse_text(at);
    } else if (*at == 'n' || *at == 't' || *at == 'f') {
        value.kind = *at == 'n' ? Value::Null : Value::Truth;
        value.whole = *at == 't';
        at += *at == 'f' ? 5 : 4;
    } else {
        parse_number(at, value);
    }
}

void receive(char* into, Size size) {
    while (size) {
        ssize_t got = ::read(CHANNEL, into, size);
        if (got <= 0) _exit(0);
        into += got;
        size -= got;
    }
}

std::string receive() {
    unsigned char header[4];
    receive(reinterpret_cast<char*>(header), 4);
    std::string message(Size(header[0]) << 24 | header[1] << 16 | header[2] << 8 | header[3], 0);
    receive(message.data(), message.size());
    return message;
}

void send(const std::string& message) {
    std::string frame;
    for (int shift = 24; shift >= 0; shift -= 8) frame += static_cast<char>(message.size() >> shift);
    frame += message;
    for (Size done = 0; done < frame.size();) {
        ssize_t put = ::write(CHANNEL, frame.data() + done, frame.size() - done);
        if (put <= 0) _exit(1);
        done += put;
    }
}

void out_of_time(int) {
    if (print_stack_trace) print_stack_trace();
    raise(SIGXCPU);
}

void set_timer(double seconds) {
    itimerval timer{};
    timer.it_value.tv_sec = static_cast<time_t>(seconds);
    timer.it_value.tv_usec = static_cast<int>(std::fmod(seconds, 1) * 1e6);
    signal(SIGPROF, out_of_time);
    setitimer(ITIMER_PROF, &timer, nullptr);
}

double cpu() {
    timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

// Stderr is left open for the sanitizers, and holds nothing from earlier inputs.
void silence() {
    std::cerr.setstate(std::ios::badbit);
    std::clog.setstate(std::ios::badbit);
    if (ftruncate(2, 0) == 0) lseek(2, 0, SEEK_SET);
}

void flush_prints() {
    std::cout.flush();
    std::fflush(nullptr);
}

void direct_prints(bool capture) {
    static bool captured = false;
    if (!capture && !captured) return;
    flush_prints();
    int file = capture ? ::open(".falsework-printed", O_WRONLY | O_CREAT | O_TRUNC, 0600) : nowhere;
    dup2(file, 1);
    if (capture) ::close(file);
    captured = capture;
}

void separate() {
    if (!now->out.empty() && now->out.back() != '[') now->out += ',';
}

void begin_parcel() {
    now->parcel_done = false;
    open();
}

void call(const fw_target* targets, const Value& order) {
    while (targets->name && order.items[0].text != targets->name) ++targets;
    if (!targets->name) unfit("as many values as there are parameters");
    now->arguments = &order.items[1];
    now->reported.clear();
    begin_parcel();
    targets->call();
    now->has_result = now->parcel_done;
    if (!now->parcel_done) put_word("null,[]]");
}

// A function may free an argument. What is left of one must be whole only if it is the answer.
void report_arguments() {
    begin_parcel();
    open();
    now->forgives_freed = true;
    for (Pending& argument : now->reported) argument.action(argument.it);
    close();
    now->forgives_freed = now->has_result;
    put_objects();
}

std::string answer(const fw_target* targets, const Value& request) {
    Input input;
    now = &input;
    input.secret = request.items[2].whole;
    input.objects = &request.items[3];
    input.made.resize(input.objects->items.size());
    silence();
    direct_prints(request.items[5].whole);
    std::srand(1);
    double began = cpu();
    set_timer(request.items[0].real + 1e-3);
    try {
        open();
        for (const Value& order : request.items[4].items) call(targets, order);
        if (request.items[1].whole) report_arguments();
        close();
    } catch (const Unfit& error) {
        set_timer(0);
        return std::string("[\"raised\",0,\"the input does not suit the parameters: expected ") +
               error.wanted + "\",0]";
    } catch (const Dangling&) {
        set_timer(0);
        return "[\"raised\",0,\"the answer leads to memory that was freed or never allocated\",0]";
    }
    double spent = cpu() - began;
    for (Size at = input.cleanups.size(); at--;) input.cleanups[at].action(input.cleanups[at].it);
    if (request.items[5].whole) flush_prints();
    set_timer(0);
    return "[\"returned\"," + std::to_string(spent) + "," + input.out + "]";
}

}  // namespace

void unfit(const char* wanted) { throw Unfit{wanted}; }
bool is_null(const Value& value) { return value.kind == Value::Null; }
bool is_text(const Value& value) { return value.kind == Value::Text; }

bool is_freed(const void* it, Size size) {
    if (it && !(first_poisoned && first_poisoned(it, size))) return false;
    if (!now->forgives_freed) throw Dangling{};
    return true;
}

bool truth(const Value& value) {
    if (value.kind != Value::Truth && value.kind != Value::Integer) unfit("true or false");
    return value.whole;
}

// Bit patterns are written without a sign, so either reading of the width is accepted.
long long integer(const Value& value, Size bytes) {
    if (value.kind != Value::Integer && value.kind != Value::Truth) unfit("an integer of 64 bits");
    double span = std::ldexp(1, 8 * static_cast<int>(bytes));
    if (bytes < 8 && (value.real < -span / 2 || value.real >= span)) unfit("a smaller integer");
    return value.whole;
}

double real(const Value& value) {
    if (value.kind < Value::Integer || value.kind > Value::Real) unfit("a number");
    return value.real;
}

const char* text(const Value& value, Size& size) {
    if (value.kind != Value::Text) unfit("a string");
    size = value.text.size();
    return value.text.c_str();
}

Size length(const Value& value) {
    if (value.kind != Value::List) unfit("a list");
    return value.items.size();
}

const Value& item(const Value& value, Size at) {
    if (at >= length(value)) unfit("a longer list");
    return value.items[at];
}

const Value& argument(Size at) { return item(*now->arguments, at); }
const Value& object(const Value& number) { return item(*now->objects, integer(number, 8)); }

const Value* field(const Value& object, const char* name) {
    for (Size at = 0; at < object.items.size(); at += 2) {
        if (object.items[at].text == name) return &object.items[at + 1];
    }
    return nullptr;
}

// Fields are filled later, so that a long list needs no deep recursion.
void* made(const Value& number, void* (*make)(), Fill fill) {
    const Value& source = object(number);
    void*& it = now->made[number.whole];
    if (!it) {
        it = make();
        now->origins[it] = number.whole;
        now->unfilled.push_back({&source, it, fill});
    }
    return it;
}

void fill_objects() {
    while (!now->unfilled.empty()) {
        Unfilled next = now->unfilled.back();
        now->unfilled.pop_back();
        next.fill(*next.source, next.it);
    }
}

void remember_array(const void* it, Size size) { now->lengths[it] = size; }
long long array_length(const void* it) { return now->lengths.count(it) ? now->lengths[it] : -1; }
void at_end(void* it, Action action) { now->cleanups.push_back({it, action}); }
void report_later(void* it, Action action) { now->reported.push_back({it, action}); }
void*& instance() { return now->instance; }
long long fw_secret() { return now->secret; }

void open(const char* tag) {
    separate();
    now->out += tag ? std::string("{\"") + tag + "\":[" : "[";
}

void close(bool tagged) { now->out += tagged ? "]}" : "]"; }

void put_word(const char* word) {
    separate();
    now->out += word;
}

void put_integer(long long number) { put_word(std::to_string(number).c_str()); }
void put_unsigned(unsigned long long number) { put_word(std::to_string(number).c_str()); }

void put_real(double number, int digits) {
    if (std::isnan(number)) return put_word("NaN");
    if (std::isinf(number)) return put_word(number < 0 ? "-Infinity" : "Infinity");
    char text[40];
    std::snprintf(text, sizeof text, "%.*e", digits - 1, number);
    put_word(text);
}

void put_text(const char* text, Size size) {
    put_word("\"");
    for (Size at = 0; at < size; ++at) {
        unsigned char byte = text[at];
        if (byte >= ' ' && byte != '"' && byte != '\\') {
            now->out += text[at];
        } else {
            char escape[8];
            std::snprintf(escape, sizeof escape, "\\u%04x", byte);
            now->out += escape;
        }
    }
    now->out += '"';
}

void put_text(const char* text) { put_text(text, std::strlen(text)); }

// An object held in place shares its address with its first field, so it is never looked up.
void put_object(const void* it, Action write_fields, bool in_place, void* context) {
    long long number = now->unwritten.size();
    if (!in_place) number = now->numbers.emplace(it, number).first->second;
    if (number == static_cast<long long>(now->unwritten.size())) {
        now->unwritten.push_back({const_cast<void*>(it), write_fields, context});
    }
    put_word(("{\"node\":" + std::to_string(number) + "}").c_str());
}

void put_objects() {
    open();
    for (Size at = 0; at < now->unwritten.size(); ++at) {
        Pending next = now->unwritten[at];
        open();
        put_integer(now->origins.count(next.it) ? now->origins[next.it] : -1);
        next.action(next.context ? next.context : next.it);
        close();
    }
    now->out += "]]";
    now->unwritten.clear();
    now->numbers.clear();
    now->parcel_done = true;
}

bool fw_serve(const fw_target* targets) {
    if (const char* seconds = std::getenv("FALSEWORK_MAIN_SECONDS")) {
        set_timer(std::atof(seconds));
        return false;
    }
    std::ios_base::Init streams;  // this file's own globals are not made yet
    nowhere = ::open("/dev/null", O_WRONLY);
    dup2(nowhere, 1);
    send("ready");
    for (bool is_first = true;; is_first = false) {
        std::string message = receive();
        if (!is_first && lines != &unshared_lines) std::memset(lines, 0, sizeof(Lines));
        const char* at = message.c_str();
        Value request;
        parse(at, request);
        send(answer(targets, request));
    }
}

}  // namespace falsework

int fw_hit(int probe) {
    falsework::lines->last_probe = probe + 1;
    return falsework::lines->hit[probe] = 1;
}

// Converts between a request's values and a C program's own types, from descriptions of them.
#include "harness.hpp"

#include <stdlib.h>
#include <string.h>

#include <unordered_map>

extern "C" {
#include "c_calls.h"
}

namespace falsework {
namespace {

// `shape` is the value that it was built from, if any. C's arrays do not know their own lengths.
struct Typed {
    const fw_type* type;
    const void* it;
    const Value* shape;
};

const fw_type* next_node_type;

// Made on first use, since the driver may start before this file's globals are made.
std::unordered_map<void*, const fw_type*>& node_types() {
    static std::unordered_map<void*, const fw_type*> types;
    return types;
}

void read_value(const Value&, const fw_type&, void* it);
void write_value(const fw_type&, const void* it, const Value* shape);

Size count_of(const Value& value) {
    Size size;
    if (!is_text(value)) return length(value);
    text(value, size);
    return size;
}

// The rows of `int grid[rows][columns]` are as wide as the input's first.
Size stride(const fw_type& item, const Value* shape) {
    if (item.fw_size || !shape || !count_of(*shape)) return item.fw_size;
    return count_of(falsework::item(*shape, 0)) * item.fw_item->fw_size;
}

void read_items(const Value& value, const fw_type& item, char* first) {
    Size size = stride(item, &value);
    if (item.fw_kind == FW_CHAR && is_text(value)) {
        const char* given = text(value, size);
        memcpy(first, given, size);
        return;
    }
    for (Size at = 0; at < length(value); ++at) {
        const Value& one = falsework::item(value, at);
        if (!item.fw_size && count_of(one) * item.fw_item->fw_size != size) unfit("equal rows");
        read_value(one, item, first + at * size);
    }
}

// Sized exactly, so that one step past the end is outside the allocation.
void* read_list(const Value& value, const fw_type& type) {
    Size count = count_of(value) + is_text(value);
    Size size = (count > type.fw_room ? count : type.fw_room) * stride(*type.fw_item, &value);
    char* first = static_cast<char*>(calloc(size, 1));
    read_items(value, *type.fw_item, first);
    if (!is_text(value)) remember_array(first, count);
    return first;
}

void read_record(const Value& source, const fw_type& type, void* it) {
    for (const fw_field* one = type.fw_fields; one->fw_name; ++one) {
        if (const Value* value = field(source, one->fw_name)) {
            read_value(*value, *one->fw_type, static_cast<char*>(it) + one->fw_offset);
        }
    }
}

void* make_node() {
    void* it = calloc(1, next_node_type->fw_size);
    node_types()[it] = next_node_type;
    return it;
}

void fill_node(const Value& source, void* it) { read_record(source, *node_types()[it], it); }

void* read_pointer(const Value& value, const fw_type& type) {
    if (type.fw_kind == FW_CELL) {
        void* cell = calloc(1, type.fw_item->fw_size);
        read_value(value, *type.fw_item, cell);
        return cell;
    }
    if (is_null(value)) return nullptr;
    if (type.fw_kind == FW_LIST) return read_list(value, type);
    next_node_type = type.fw_item;
    return made(value, make_node, fill_node);
}

void read_value(const Value& value, const fw_type& type, void* it) {
    Size size = type.fw_size;
    switch (type.fw_kind) {
        case FW_SIGNED:
        case FW_UNSIGNED:
        case FW_BOOL: {
            __int128 number = type.fw_kind == FW_BOOL ? truth(value) : integer(value, size);
            memcpy(it, &number, size);  // the low bytes come first
            return;
        }
        case FW_CHAR:
            return falsework::read(value, *static_cast<char*>(it));
        case FW_REAL:
            if (size == sizeof(float)) return falsework::read(value, *static_cast<float*>(it));
            if (size == sizeof(double)) return falsework::read(value, *static_cast<double*>(it));
            return falsework::read(value, *static_cast<long double*>(it));
        case FW_RECORD:
            return read_record(object(value), type, it);
        case FW_ARRAY:
            if (size && (count_of(value) + is_text(value)) * type.fw_item->fw_size > size) {
                unfit("no more than the array has room for");
            }
            return read_items(value, *type.fw_item, static_cast<char*>(it));
        case FW_OPAQUE:
            unfit("a type that Falsework can build");
        default:
            *static_cast<void**>(it) = read_pointer(value, type);
    }
}

void write_integer(const void* it, Size size, bool is_signed) {
    unsigned long long bits = 0;
    if (size > sizeof bits) size = sizeof bits;
    memcpy(&bits, it, size);
    int unused = 8 * static_cast<int>(sizeof bits - size);
    if (is_signed) put_integer(static_cast<long long>(bits << unused) >> unused);
    else put_unsigned(bits);
}

// Without a count, characters are a string, which ends at a zero or after `room` of them.
void write_items(const fw_type& item, const char* first, long long count, const Value* shape,
                 Size room = -1) {
    if (item.fw_kind == FW_CHAR && (count < 0 || (shape && is_text(*shape)))) {
        return put_text(first, strnlen(first, room));
    }
    if (count < 0) return write_opaque();
    Size size = stride(item, shape);
    if (count && is_freed(first, count * size)) return put_word("null");
    open();
    for (long long at = 0; at < count; ++at) {
        write_value(item, first + at * size, shape ? &falsework::item(*shape, at) : nullptr);
    }
    close();
}

void write_record(void* typed) {
    const Typed& record = *static_cast<Typed*>(typed);
    for (const fw_field* one = record.type->fw_fields; one->fw_name; ++one) {
        put_text(one->fw_name);
        write_value(*one->fw_type, static_cast<const char*>(record.it) + one->fw_offset, nullptr);
    }
}

Typed* kept(const fw_type* type, const void* it, const Value* shape = nullptr) {
    Typed* typed = new Typed{type, it, shape};
    at_end(typed, destroy<Typed>);
    return typed;
}

void write_pointer(const fw_type& type, const char* it, const Value* shape) {
    const fw_type& item = *type.fw_item;
    if (!it) return put_word("null");
    if (type.fw_kind == FW_LIST) {
        // The program may have put another array in its place, as when it swaps two rows.
        long long count = array_length(it);
        if (shape && (is_null(*shape) || count != static_cast<long long>(count_of(*shape)))) {
            shape = nullptr;
        }
        if (item.fw_kind == FW_CHAR && count < 0 && is_freed(it, 1)) return put_word("null");
        return write_items(item, it, count, shape);
    }
    if (is_freed(it, item.fw_size)) return put_word("null");
    if (type.fw_kind == FW_CELL) write_value(item, it, shape);
    else put_object(it, write_record, false, kept(&item, it));
}

void write_value(const fw_type& type, const void* it, const Value* shape) {
    Size size = type.fw_size;
    const char* bytes = static_cast<const char*>(it);
    switch (type.fw_kind) {
        case FW_SIGNED:
        case FW_UNSIGNED:
            return write_integer(it, size, type.fw_kind == FW_SIGNED);
        case FW_BOOL:
            return put_word(*bytes ? "true" : "false");
        case FW_CHAR:
            return put_text(bytes, 1);
        case FW_REAL:
            if (size == sizeof(float)) return falsework::write(*static_cast<const float*>(it));
            if (size == sizeof(double)) return falsework::write(*static_cast<const double*>(it));
            return falsework::write(*static_cast<const long double*>(it));
        case FW_RECORD:
            return put_object(it, write_record, true, kept(&type, it));
        case FW_ARRAY: {
            const fw_type& item = *type.fw_item;
            long long count = item.fw_kind == FW_CHAR ? -1 : size / item.fw_size;
            if (shape) count = count_of(*shape);
            return write_items(item, bytes, count, shape, size ? size : count);
        }
        case FW_OPAQUE:
            return write_opaque();
        default:
            write_pointer(type, *static_cast<const char* const*>(it), shape);
    }
}

void write_argument(void* typed) {
    const Typed& argument = *static_cast<Typed*>(typed);
    write_value(*argument.type, argument.it, argument.shape);
}

void write_rows(const fw_type& row, const char* const* rows, long count, const int* lengths) {
    if (count) is_freed(rows, count * sizeof *rows), is_freed(lengths, count * sizeof *lengths);
    open();
    for (long at = 0; at < count; ++at) write_items(*row.fw_item, rows[at], lengths[at], nullptr);
    close();
}

}  // namespace
}  // namespace falsework

using namespace falsework;

void* fw_c_take(int at, const fw_type* type) {
    void* it = calloc(1, type->fw_size);
    at_end(it, free);
    read_value(argument(at), *type, it);
    fill_objects();
    report_later(kept(type, it, &argument(at)), write_argument);
    return it;
}

int fw_c_length(int at) { return static_cast<int>(count_of(argument(at))); }

int* fw_c_row_lengths(int at) {
    const Value& rows = argument(at);
    int* lengths = static_cast<int*>(calloc(length(rows), sizeof(int)));
    at_end(lengths, free);
    for (Size row = 0; row < length(rows); ++row) lengths[row] = count_of(item(rows, row));
    return lengths;
}

void fw_c_give(const fw_type* type, const void* result, long length, const int* row_lengths) {
    if (length < 0) {
        write_value(*type, result, nullptr);
    } else if (row_lengths) {
        write_rows(*type->fw_item, *static_cast<char** const*>(result), length, row_lengths);
    } else {
        write_items(*type->fw_item, *static_cast<char* const*>(result), length, nullptr);
    }
    put_objects();
}

void fw_c_serve(const void* targets) { fw_serve(static_cast<const fw_target*>(targets)); }

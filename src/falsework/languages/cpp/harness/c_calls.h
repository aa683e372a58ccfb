/* How a C program's driver describes its types to the harness. c/unit.py writes such drivers. */
enum fw_kind {
    FW_OPAQUE,
    FW_SIGNED,
    FW_UNSIGNED,
    FW_BOOL,
    FW_CHAR,
    FW_REAL,
    FW_RECORD, /* a struct, held in place */
    FW_ARRAY,  /* items held in place; of size 0 if the input says how many */
    FW_NODE,   /* a pointer to one struct */
    FW_CELL,   /* a pointer to one value of another kind */
    FW_LIST    /* a pointer to the first of many items */
};

struct fw_type {
    enum fw_kind fw_kind;
    unsigned long fw_size;
    unsigned long fw_room; /* the bound of a parameter such as `char name[20]`, or 0 */
    const struct fw_type* fw_item;
    const struct fw_field* fw_fields; /* ends with a field that has no name */
};

struct fw_field {
    const char* fw_name;
    unsigned long fw_offset;
    const struct fw_type* fw_type;
};

/* Builds an argument of the request, and returns where it is. */
void* fw_c_take(int at, const struct fw_type*);
int fw_c_length(int at);
int* fw_c_row_lengths(int at);
/* Reports a result. `length` and `row_lengths` are for a list, and -1 and null otherwise. */
void fw_c_give(const struct fw_type*, const void* result, long length, const int* row_lengths);
/* `targets` is laid out as harness.hpp's. */
void fw_c_serve(const void* targets);
int fw_hit(int probe);

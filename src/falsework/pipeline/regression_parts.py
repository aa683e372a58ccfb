"""Source text that lets a regression test run without Falsework."""

NODE_CLASSES = {"linked-list": "ListNode=ListNode", "tree": "TreeNode=TreeNode"}

NODES = {
    "linked-list": """
class ListNode:
    def __init__(self, val=0, next=None):
        self.val, self.next = val, next


def linked_list(items):
    head = None
    for item in reversed(items):
        head = ListNode(item, head)
    return head


def linked_list_items(node):
    items = []
    while node is not None and len(items) < 10**6:  # a cycle must end too
        items.append(node.val)
        node = node.next
    return items
""",
    "tree": """
class TreeNode:
    def __init__(self, val=0, left=None, right=None):
        self.val, self.left, self.right = val, left, right


def tree(items):
    nodes = [None if item is None else TreeNode(item) for item in items]
    children = iter(nodes[1:])
    for node in filter(None, nodes):
        node.left, node.right = next(children, None), next(children, None)
    return nodes[0] if nodes else None


def tree_items(root):
    nodes = [root]
    for node in nodes:
        if node is not None and len(nodes) < 10**6:  # a cycle must end too
            nodes += [node.left, node.right]
    while nodes and nodes[-1] is None:
        nodes.pop()
    return [None if node is None else node.val for node in nodes]
""",
}

COMPARISONS = {
    "plain": '''
def plain(value):
    """Tuples and iterators as lists, and floats to six places."""
    if isinstance(value, (list, tuple)) or hasattr(value, "__next__"):
        return [plain(item) for item in value]
    return round(value, 6) if isinstance(value, float) else value
''',
    "unordered": """
def unordered(value, depth):
    if depth and isinstance(value, (list, set)):
        return sorted((unordered(item, depth - 1) for item in value), key=repr)
    return value
""",
}

_LEETCODE = (
    "typing string re collections heapq bisect copy math random statistics itertools functools "
    "operator"
)


def load(*, leetcode: bool, names: str) -> str:
    """A function that runs the program with the names that it expects to find in place."""
    return f'''
def load():
    """Run the program, with the names that it may use without importing them."""
    modules = {{
        name: __import__(name)
        for name in {_LEETCODE if leetcode else "typing"!r}.split()
    }}
    names = {{key: value for module in modules.values() for key, value in vars(module).items()}}
    builtin = dir(__import__("builtins"))
    names = {{key: value for key, value in names.items() if key[0] != "_" and key not in builtin}}
    names.update(modules{", " if names else ""}{names})
    return runpy.run_path(str(SOURCE), names)
'''

package org.hcaemu.host.registration;

import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Ranges that may overlap, in a treap ordered by start and then end. Each node knows the range of its subtree that
 * reaches furthest, so that one walk from the root finds a range around a given one.
 */
final class RangeTree<T> {
    static final class Node<T> {
        final long start;
        final long end;
        final T value;
        private final int priority;
        private @Nullable Node<T> left;
        private @Nullable Node<T> right;
        private Node<T> furthest = this;

        // The furthest of this range and its left subtree, with its end, so that a lookup touches no node off its path.
        private Node<T> furthestUpToHere = this;
        private long reach;

        private Node(long start, long end, T value, int priority) {
            this.start = start;
            this.end = end;
            this.value = value;
            this.priority = priority;
            reach = end;
        }

        private boolean precedes(Node<T> other) {
            return start != other.start ? start < other.start : end < other.end;
        }

        private Node<T> withChildren(@Nullable Node<T> newLeft, @Nullable Node<T> newRight) {
            left = newLeft;
            right = newRight;
            furthestUpToHere = newLeft != null && newLeft.furthest.end >= end ? newLeft.furthest : this;
            reach = furthestUpToHere.end;
            furthest = newRight != null && newRight.furthest.end > reach ? newRight.furthest : furthestUpToHere;
            return this;
        }
    }

    private final SplittableRandom priorities = new SplittableRandom(0);
    private @Nullable Node<T> root;

    /** Of the ranges that hold {@code [start, end)}, the one that reaches furthest; of those, the first. */
    @Nullable
    T around(long start, long end) {
        Node<T> best = null;
        for (Node<T> node = root; node != null; node = node.start <= start ? node.right : node.left) {
            if (node.start <= start && (best == null || node.reach > best.reach)) {
                best = node;
            }
        }
        return best != null && best.reach >= end ? best.furthestUpToHere.value : null;
    }

    /** The first range that starts in {@code [from, to)}. */
    @Nullable
    T firstStartingIn(long from, long to) {
        Node<T> first = null;
        for (Node<T> node = root; node != null; node = node.start >= from ? node.left : node.right) {
            first = node.start >= from ? node : first;
        }
        return first != null && first.start < to ? first.value : null;
    }

    /** Adds a range that is not there yet. */
    void add(long start, long end, T value) {
        root = insert(root, new Node<>(start, end, value, priorities.nextInt()));
    }

    void remove(long start, long end) {
        root = without(root, start, end);
    }

    /** The most nodes that a lookup visits. */
    int height() {
        return height(root);
    }

    private static <T> Node<T> insert(@Nullable Node<T> tree, Node<T> node) {
        if (tree == null) {
            return node;
        }
        if (node.precedes(tree)) {
            Node<T> child = insert(tree.left, node);
            return child.priority > tree.priority
                    ? child.withChildren(child.left, tree.withChildren(child.right, tree.right))
                    : tree.withChildren(child, tree.right);
        }
        Node<T> child = insert(tree.right, node);
        return child.priority > tree.priority
                ? child.withChildren(tree.withChildren(tree.left, child.left), child.right)
                : tree.withChildren(tree.left, child);
    }

    private static <T> @Nullable Node<T> without(@Nullable Node<T> tree, long start, long end) {
        if (tree == null) {
            return null;
        }
        int order = start != tree.start ? Long.compare(start, tree.start) : Long.compare(end, tree.end);
        if (order == 0) {
            return join(tree.left, tree.right);
        }
        return order < 0
                ? tree.withChildren(without(tree.left, start, end), tree.right)
                : tree.withChildren(tree.left, without(tree.right, start, end));
    }

    private static <T> @Nullable Node<T> join(@Nullable Node<T> low, @Nullable Node<T> high) {
        if (low == null || high == null) {
            return low == null ? high : low;
        }
        return low.priority > high.priority
                ? low.withChildren(low.left, join(low.right, high))
                : high.withChildren(join(low, high.left), high.right);
    }

    private static int height(@Nullable Node<?> tree) {
        return tree == null ? 0 : 1 + Math.max(height(tree.left), height(tree.right));
    }
}

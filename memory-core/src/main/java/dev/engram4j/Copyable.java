package dev.engram4j;

import java.util.function.Consumer;

/**
 * The fields of an immutable type with many optional settings. They are changed only in a fresh
 * copy, which its holder then publishes safely through a final field.
 */
abstract class Copyable<T extends Copyable<T>> implements Cloneable {

  final T copyWith(Consumer<T> change) {
    try {
      @SuppressWarnings("unchecked") // T is the class of this object.
      T copy = (T) clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }
}

package dev.engram4j.internal.store;

import dev.engram4j.EngramException;
import dev.engram4j.internal.support.Resources;
import java.sql.Driver;
import java.util.Optional;

/**
 * Finds the classes of the application's JDBC drivers by name. {@code DriverManager} would miss a
 * driver that a nested class loader holds, as in a Boot jar.
 */
final class Drivers {
  private Drivers() {}

  static Optional<Driver> load(String className) {
    return find(className).map(Drivers::instantiate);
  }

  static Optional<Class<?>> find(String name) {
    return Resources.classLoaders().flatMap(loader -> find(name, loader).stream()).findFirst();
  }

  private static Optional<Class<?>> find(String name, ClassLoader loader) {
    try {
      return Optional.of(Class.forName(name, true, loader));
    } catch (ClassNotFoundException e) {
      return Optional.empty();
    }
  }

  private static Driver instantiate(Class<?> type) {
    try {
      return type.asSubclass(Driver.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw EngramException.permanent("The driver " + type.getName() + " failed to load: " + e, e);
    }
  }
}

package dev.engram4j.spring;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Calls what only some lines of Spring AI, or only some providers' clients, have. */
final class Reflect {
  private Reflect() {}

  /** Calls a getter; null if there is none. */
  static @Nullable Object find(@Nullable Object target, String getter) {
    var method =
        target == null
            ? null
            : ClassUtils.getMethodIfAvailable(target.getClass(), getter, new Class<?>[0]);
    return method == null ? null : ReflectionUtils.invokeMethod(method, target);
  }

  /** Calls a method without parameters, as a type declares it. */
  static Object call(Class<?> type, Object target, String name) {
    return requireNonNull(
        ReflectionUtils.invokeMethod(ClassUtils.getMethod(type, name, new Class<?>[0]), target));
  }

  /** Calls a method with one parameter, as a type declares it. */
  static void set(
      Class<?> type, Object target, String name, Class<?> parameter, @Nullable Object value) {
    ReflectionUtils.invokeMethod(ClassUtils.getMethod(type, name, parameter), target, value);
  }
}

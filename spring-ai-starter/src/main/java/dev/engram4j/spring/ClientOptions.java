package dev.engram4j.spring;

import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Reads the options of a provider's client, which the application may not have. */
final class ClientOptions {
  private ClientOptions() {}

  /** Calls a getter; null if there is none. */
  static @Nullable Object get(@Nullable Object target, String getter) {
    var method =
        target == null
            ? null
            : ClassUtils.getMethodIfAvailable(target.getClass(), getter, new Class<?>[0]);
    return method == null ? null : ReflectionUtils.invokeMethod(method, target);
  }
}

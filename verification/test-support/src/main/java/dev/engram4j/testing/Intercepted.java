package dev.engram4j.testing;

import dev.engram4j.internal.store.Catalog;
import dev.engram4j.internal.store.StoreExtras;
import dev.engram4j.spi.store.Store;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Optional;
import java.util.function.Supplier;

/** Wraps a store and its catalog, to inject faults and other instances' work around each call. */
public final class Intercepted {
  private Intercepted() {}

  /** Decides what becomes of a call. Running it returns the store's answer. */
  @FunctionalInterface
  public interface Interceptor {
    Object around(String method, Object[] arguments, Supplier<Object> call);
  }

  /** Returns a view of the store that counts as local, and whose {@code close} does nothing. */
  public static Store store(Store store, Interceptor interceptor) {
    return store(store, StoreExtras.of(store).catalog(), interceptor);
  }

  /** Like the other, with a catalog of the caller's. */
  public static Store store(Store store, Optional<Catalog> catalog, Interceptor interceptor) {
    Optional<Catalog> wrapped = catalog.map(real -> wrap(Catalog.class, real, interceptor));
    return wrap(
        Store.class,
        store,
        (method, arguments, call) ->
            switch (method) {
              case "catalog" -> wrapped;
              case "forErasure" -> store((Store) call.get(), catalog, interceptor);
              case "isRemote" -> false;
              case "close" -> null;
              case "location" -> call.get();
              default -> interceptor.around(method, arguments, call);
            });
  }

  private static <T> T wrap(Class<T> type, T target, Interceptor interceptor) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            type == Store.class ? new Class<?>[] {type, StoreExtras.class} : new Class<?>[] {type},
            (proxy, method, arguments) ->
                interceptor.around(
                    method.getName(), arguments, () -> invoke(target, method, arguments))));
  }

  static Object invoke(Object target, Method method, Object[] arguments) {
    try {
      boolean isExtra = method.getDeclaringClass() == StoreExtras.class;
      return method.invoke(isExtra ? StoreExtras.of((Store) target) : target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}

package com.example.shop.tenancy;

import java.util.Optional;
import java.util.function.Supplier;

/** The tenant on whose behalf this thread works. A real application sets it once a request is authenticated. */
public final class TenantContext {
    private static final ThreadLocal<Long> CURRENT = new ThreadLocal<>();

    private TenantContext() {}

    public static <T> T as(long tenantId, Supplier<T> work) {
        Long outer = CURRENT.get();
        CURRENT.set(tenantId);
        try {
            return work.get();
        } finally {
            CURRENT.set(outer);
        }
    }

    static Optional<Long> current() {
        return Optional.ofNullable(CURRENT.get());
    }
}

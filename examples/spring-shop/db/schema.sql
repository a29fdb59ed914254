-- The application connects as shop_app, which owns no table, so the policies bind it.
CREATE ROLE shop_app LOGIN;
CREATE SCHEMA global;
CREATE SCHEMA app;

CREATE FUNCTION app.current_tenant_id() RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT nullif(current_setting('app.current_tenant_id', true), '')::bigint;
$$;

CREATE TABLE global.tiers (
    id   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    code varchar(20) NOT NULL UNIQUE
);

CREATE TABLE app.tenants (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name    varchar(100) NOT NULL UNIQUE,
    tier_id bigint NOT NULL REFERENCES global.tiers (id)
);

CREATE TABLE app.products (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_id  uuid NOT NULL UNIQUE,
    tenant_id  bigint NOT NULL DEFAULT app.current_tenant_id() REFERENCES app.tenants (id),
    sku        varchar(40) NOT NULL,
    price      numeric(12, 2) NOT NULL,
    is_active  boolean NOT NULL DEFAULT true,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    version    integer NOT NULL,
    UNIQUE (tenant_id, sku)
);

CREATE TABLE app.orders (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_id    uuid NOT NULL UNIQUE,
    tenant_id    bigint NOT NULL DEFAULT app.current_tenant_id() REFERENCES app.tenants (id),
    order_number varchar(30) NOT NULL,
    product_id   bigint NOT NULL REFERENCES app.products (id),
    quantity     integer NOT NULL CHECK (quantity > 0),
    total        numeric(12, 2) NOT NULL,
    is_active    boolean NOT NULL DEFAULT true,
    created_at   timestamptz NOT NULL,
    updated_at   timestamptz NOT NULL,
    version      integer NOT NULL,
    UNIQUE (tenant_id, order_number)
);

ALTER TABLE app.products ENABLE ROW LEVEL SECURITY;
ALTER TABLE app.orders ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_rows ON app.products USING (tenant_id = app.current_tenant_id());
CREATE POLICY own_rows ON app.orders USING (tenant_id = app.current_tenant_id());

GRANT USAGE ON SCHEMA global, app TO shop_app;
GRANT SELECT ON global.tiers TO shop_app;
GRANT SELECT, INSERT, UPDATE, DELETE ON app.products, app.orders TO shop_app;

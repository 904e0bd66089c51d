"""What only PostgreSQL needs. Importing `connection` needs psycopg."""

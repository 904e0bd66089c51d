<?php
// The site's wp-config.php. It makes no request of its own and sends no mail.
define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:' . getenv('WP_SOCKET'));
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', getenv('WP_URL'));
define('WP_SITEURL', getenv('WP_URL'));
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
define('DISALLOW_FILE_MODS', true);
$table_prefix = 'wp_';
$_SERVER['HTTP_HOST'] ??= substr(WP_HOME, strlen('http://'));

require_once ABSPATH . 'wp-includes/plugin.php';
add_filter('pre_http_request', fn() => new WP_Error('blocked', 'This site makes no requests.'));
add_filter('pre_wp_mail', fn() => true);
add_filter('rest_authentication_errors', fn($error) => get_option('api_is_off')
    ? new WP_Error('rest_login_required', 'The REST API is for users who are logged in.', ['status' => 401])
    : $error);
add_action('init', function () {
    $type = ['public' => true, 'supports' => ['title', 'editor', 'author']];
    register_post_type('review', $type + ['show_in_rest' => true]);
    register_post_type('letter', $type);
});

require_once ABSPATH . 'wp-settings.php';

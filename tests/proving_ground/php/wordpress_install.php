<?php
// Arguments: the theme and the permalink structure.
define('WP_INSTALLING', true);
define('WP_DEFAULT_THEME', $argv[1]);
require getenv('WP_ROOT') . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

wp_install('The Valley Post', 'admin', 'admin@example.invalid', true, '', wp_generate_password());
foreach (get_posts(['post_type' => ['post', 'page'], 'post_status' => 'any']) as $sample) {
    wp_delete_post($sample->ID, true);
}
$options = [
    'blogdescription' => 'News from the towns of the valley',
    'timezone_string' => 'Europe/Berlin',
    'permalink_structure' => $argv[2],
    'rewrite_rules' => '',
    'show_avatars' => 0,
    'default_pingback_flag' => 0,
    'ping_sites' => '',
];
foreach ($options as $name => $value) {
    update_option($name, $value);
}
